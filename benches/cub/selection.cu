// Programs that pick some of the items.
#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

#include "bench.cuh"

struct IsEven {
  __host__ __device__ bool operator()(u32 x) const { return (x & 1) == 0; }
};

double compact(int n) {
  u32 *items = random_words(1, n), *flags = random_words(2, n, 1);
  u32 *kept = allocate(n), *count = allocate(1);
  return median_time(CUB_CALL(DeviceSelect::Flagged, items, flags, kept, count, n));
}

// CUB reverses the second part, which lets it read the items only once.
double partition(int n) {
  u32 *items = random_words(1, n), *parts = allocate(n), *split = allocate(1);
  return median_time(CUB_CALL(DevicePartition::If, items, parts, split, n, IsEven{}));
}

double unique(int n) {
  u32 *keys = keys_in_runs(n), *distinct = allocate(n), *count = allocate(1);
  return median_time(CUB_CALL(DeviceSelect::Unique, keys, distinct, count, n));
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"compact", compact},
      {"compact_in_sections", compact},
      {"partition", partition},
      {"unique", unique},
  };
  return run_cases(argc, argv, cases);
}
