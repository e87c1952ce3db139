// Stable sorts of segments of keys.
#include <cub/device/device_segmented_sort.cuh>

#include "bench.cuh"

template <int Len> double segmented_sort(int n) {
  int segments = n / Len, *offsets = even_offsets(n, Len);
  u32 *keys = random_words(1, n), *sorted = allocate(n);
  return median_time(CUB_CALL(DeviceSegmentedSort::StableSortKeys, keys, sorted, n, segments,
                              offsets, offsets + 1));
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"segmented_sort_32", segmented_sort<32>},
      {"segmented_sort_1000", segmented_sort<1000>},
      {"segmented_sort_100000", segmented_sort<100000>},
  };
  return run_cases(argc, argv, cases);
}
