// A stable sort of segments of pairs. It is apart from that of keys, as each is slow to compile.
#include <cub/device/device_segmented_sort.cuh>

#include "bench.cuh"

// Short, middling and long segments each hold about a third of the items.
std::vector<int> mixed_offsets(int n) {
  std::vector<int> offsets = {0};
  for (u32 segment = 0; offsets.back() < n; segment++) {
    u32 longest = segment % 4096 == 4095 ? 1 << 18 : segment % 64 == 63 ? 1 << 12 : 1 << 6;
    offsets.push_back(std::min<int>(n, offsets.back() + random_word(3, segment) % longest));
  }
  return offsets;
}

double segmented_sort_mixed_pairs(int n) {
  std::vector<int> host_offsets = mixed_offsets(n);
  int segments = host_offsets.size() - 1, *offsets = upload(host_offsets);
  u32 *keys = random_words(1, n), *values = random_words(2, n);
  u32 *sorted_keys = allocate(n), *sorted_values = allocate(n);
  return median_time(CUB_CALL(DeviceSegmentedSort::StableSortPairs, keys, sorted_keys, values,
                              sorted_values, n, segments, offsets, offsets + 1));
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"segmented_sort_mixed_pairs", segmented_sort_mixed_pairs},
  };
  return run_cases(argc, argv, cases);
}
