// Merges and searches of sorted keys.
#include <cub/device/device_merge.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>

#include "bench.cuh"

u32* ascending_words(u32 seed, int n) {
  const u32* keys = random_words(seed, n);
  u32* sorted = allocate(n);
  CHECK(CUB_CALL(DeviceRadixSort::SortKeys, keys, sorted, n)());
  return sorted;
}

double merge_of(u32* a, u32* b, int half) {
  u32* merged = allocate(2 * half);
  return median_time(CUB_CALL(DeviceMerge::MergeKeys, a, half, b, half, merged));
}

// One array of keys in runs is both inputs.
double merge_runs(int n) {
  int half = ceil_div(n, 2);
  u32* keys = keys_in_runs(half);
  return merge_of(keys, keys, half);
}

double merge_random(int n) {
  int half = ceil_div(n, 2);
  return merge_of(ascending_words(1, half), ascending_words(2, half), half);
}

double merge_pairs(int n) {
  int half = ceil_div(n, 2);
  u32 *a = ascending_words(1, half), *a_values = random_words(3, half);
  u32 *b = ascending_words(2, half), *b_values = random_words(4, half);
  u32 *keys = allocate(2 * half), *values = allocate(2 * half);
  return median_time(
      CUB_CALL(DeviceMerge::MergePairs, a, a_values, half, b, b_values, half, keys, values));
}

// There is a needle, in random order, for every ten keys.
template <bool IsUpper> double bounds(int n) {
  int len = ceil_div(n, 10);
  u32 *keys = ascending_words(1, n), *needles = random_words(2, len), *found = allocate(len);
  return median_time([=] {
    if (IsUpper) {
      thrust::upper_bound(thrust::cuda::par_nosync, keys, keys + n, needles, needles + len, found);
    } else {
      thrust::lower_bound(thrust::cuda::par_nosync, keys, keys + n, needles, needles + len, found);
    }
    return cudaSuccess;
  });
}

// Each key's range ends where the next one starts, so one search for each is enough.
double key_ranges(int n) {
  int len = ceil_div(n, 16) + 1;
  u32 *keys = keys_in_runs(n), *starts = allocate(len);
  thrust::counting_iterator<u32> needles(0);
  return median_time([=] {
    thrust::lower_bound(thrust::cuda::par_nosync, keys, keys + n, needles, needles + len, starts);
    return cudaSuccess;
  });
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"merge", merge_runs},          {"merge_random", merge_random}, {"merge_pairs", merge_pairs},
      {"lower_bound", bounds<false>}, {"upper_bound", bounds<true>},  {"ranges", key_ranges},
  };
  return run_cases(argc, argv, cases);
}
