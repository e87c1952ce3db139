// Joins on equal keys. CUB has none, so these sort the right side and search it with Thrust.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include "bench.cuh"

// Random keys, from as many as the right side has rows, spread over all 32 bits.
u32* join_keys(u32 seed, int len, u32 rows) {
  return generate(len, [=] __device__(int i) { return random_word(seed, i) % rows * 0x9E3779B9u; });
}

double contains(int n) {
  int rows = ceil_div(n, 100);
  const u32 *keys = join_keys(1, n, rows), *set = join_keys(2, rows, rows);
  u32 *sorted = allocate(rows), *flags = allocate(n);
  auto sort = CUB_CALL(DeviceRadixSort::SortKeys, set, sorted, rows);
  return median_time([&] {
    CHECK(sort());
    thrust::binary_search(thrust::cuda::par_nosync, sorted, sorted + rows, keys, keys + n, flags);
    return cudaSuccess;
  });
}

double join(int n) {
  int rows = ceil_div(n, 100);
  const u32 *left = join_keys(1, n, rows), *right = join_keys(2, rows, rows);
  const u32* indices = generate(rows, [] __device__(int i) { return u32(i); });
  u32 *sorted = allocate(rows), *order = allocate(rows);
  u32 *firsts = allocate(n), *counts = allocate(n), *starts = allocate(n);
  auto sort = CUB_CALL(DeviceRadixSort::SortPairs, right, sorted, indices, order, rows);
  // A key has few matches, so walking over them is faster than a second search.
  auto count = [=] __device__(int i) {
    u32 key = left[i],
        first = thrust::lower_bound(thrust::seq, sorted, sorted + rows, key) - sorted;
    u32 end = first;
    while (end < u32(rows) && sorted[end] == key) end++;
    firsts[i] = first;
    counts[i] = end - first;
  };
  auto scan = CUB_CALL(DeviceScan::ExclusiveSum, counts, starts, n);
  auto find_matches = [&] {
    CHECK(sort());
    CHECK(for_each(n, count));
    return scan();
  };

  CHECK(find_matches());
  u32 matches = download(starts + n - 1) + download(counts + n - 1);
  u32 *left_indices = allocate(matches), *right_indices = allocate(matches);
  auto write = [=] __device__(int i) {
    u32 first = firsts[i], start = starts[i], len = counts[i];
    for (u32 k = 0; k < len; k++) {
      left_indices[start + k] = i;
      right_indices[start + k] = order[first + k];
    }
  };
  return median_time([&] {
    CHECK(find_matches());
    return for_each(n, write);
  });
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"contains", contains},
      {"join", join},
  };
  return run_cases(argc, argv, cases);
}
