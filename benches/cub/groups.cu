// Sums and counts by group. CUB has no group-by, so these sort and then reduce the runs.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>

#include "bench.cuh"

// Gives a function that sums `values` by the lowest `bits` of their keys.
auto sums_by_key(const u32* keys, const float* values, int n, int bits) {
  u32 *sorted_keys = allocate(n), *distinct = allocate(n), *count = allocate(1);
  float *sorted_values = allocate<float>(n), *sums = allocate<float>(n);
  auto sort =
      CUB_CALL(DeviceRadixSort::SortPairs, keys, sorted_keys, values, sorted_values, n, 0, bits);
  auto reduce = CUB_CALL(DeviceReduce::ReduceByKey, sorted_keys, distinct, sorted_values, sums,
                         count, cuda::std::plus<>{}, n);
  return [=]() mutable {
    CHECK(sort());
    return reduce();
  };
}

template <int Groups, int Bits> double group_by_index(int n) {
  return median_time(sums_by_key(random_below(1, n, Groups), random_floats(2, n), n, Bits));
}

// Random choices among `distinct` keys, which are spread over all 32 bits.
u32* spread_keys(int len, u32 distinct) {
  return generate(len,
                  [=] __device__(int i) { return random_word(1, i) % distinct * 0x9E3779B9u; });
}

double group_by_key(int n, u32 groups) {
  return median_time(sums_by_key(spread_keys(n, groups), random_floats(2, n), n, 32));
}

double group_by_key_few(int n) { return group_by_key(n, 100); }

double group_by_key_many(int n) { return group_by_key(n, ceil_div(n, 10)); }

double group_counts(int n) {
  const u32* keys = spread_keys(n, 100000);
  u32 *sorted = allocate(n), *distinct = allocate(n), *counts = allocate(n), *groups = allocate(1);
  auto sort = CUB_CALL(DeviceRadixSort::SortKeys, keys, sorted, n);
  auto count = CUB_CALL(DeviceRunLengthEncode::Encode, sorted, distinct, counts, groups, n);
  return median_time([&] {
    CHECK(sort());
    return count();
  });
}

double histogram_weighted(int n) {
  float* items = random_floats(1, n);
  u32* bins = allocate(n);
  auto find_bin = [=] __device__(int i) { bins[i] = u32(items[i] * 256.f); };
  auto sum = sums_by_key(bins, random_floats(2, n), n, 8);
  return median_time([&] {
    CHECK(for_each(n, find_bin));
    return sum();
  });
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"group_by_index_6", group_by_index<6, 3>},
      {"group_by_index_4096", group_by_index<4096, 12>},
      {"group_by_key_few", group_by_key_few},
      {"group_by_key_many", group_by_key_many},
      {"group_counts", group_counts},
      {"histogram_weighted", histogram_weighted},
  };
  return run_cases(argc, argv, cases);
}
