// Histograms.
#include <cub/device/device_histogram.cuh>

#include "bench.cuh"

// Counts the items in equal bins from 0 up to `end`.
template <class T> double count_in_bins(const T* items, int n, int bins, T end) {
  u32* counts = allocate(bins);
  return median_time(
      CUB_CALL(DeviceHistogram::HistogramEven, items, counts, bins + 1, T(0), end, n));
}

double histogram256(int n) { return count_in_bins(random_words(1, n, 0xff), n, 256, 256u); }

double histogram256_equal(int n) { return count_in_bins(random_words(1, n, 0), n, 256, 256u); }

double histogram65536(int n) { return count_in_bins(random_words(1, n, 0xffff), n, 65536, 65536u); }

double histogram_even(int n) { return count_in_bins(random_floats(1, n), n, 256, 1.f); }

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"histogram256", histogram256},
      {"histogram_in_sections", histogram256},
      {"histogram256_equal", histogram256_equal},
      {"histogram65536", histogram65536},
      {"histogram_even", histogram_even},
  };
  return run_cases(argc, argv, cases);
}
