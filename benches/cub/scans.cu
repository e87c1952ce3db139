// Scans.
#include <cub/device/device_scan.cuh>

#include "bench.cuh"

struct Greater {
  __host__ __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <int Width> struct Row {
  u32 words[Width];

  __host__ __device__ Row operator+(Row other) const {
    for (int k = 0; k < Width; k++) other.words[k] += words[k];
    return other;
  }
};

template <class T> double running_sums(const T* items, int n) {
  T* sums = allocate<T>(n);
  return median_time(CUB_CALL(DeviceScan::InclusiveSum, items, sums, n));
}

double scan(int n) { return running_sums(random_words(1, n), n); }

double scan_f32(int n) { return running_sums(random_floats(1, n), n); }

double scan_max_f32(int n) {
  float *items = random_floats(1, n), *peaks = allocate<float>(n);
  return median_time(CUB_CALL(DeviceScan::InclusiveScan, items, peaks, Greater{}, n));
}

template <int Width> double scan_rows(int n) {
  return running_sums(reinterpret_cast<Row<Width>*>(random_words(1, n)), n / Width);
}

// CUB marks segments by keys, which are as many bytes to read as gexec's flags.
double segmented_scan(int n) {
  u32 *keys = keys_in_runs(n), *items = random_words(1, n), *sums = allocate(n);
  return median_time(CUB_CALL(DeviceScan::InclusiveSumByKey, keys, items, sums, n));
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"scan", scan},
      {"scan_in_sections", scan},
      {"scan_f32", scan_f32},
      {"scan_max_f32", scan_max_f32},
      {"scan_rows_8", scan_rows<8>},
      {"scan_rows_32", scan_rows<32>},
      {"segmented_scan", segmented_scan},
  };
  return run_cases(argc, argv, cases);
}
