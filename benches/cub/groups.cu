// Sums of floats by group. CUB has no group-by, so these sort and then reduce the runs.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>

#include "bench.cuh"

// Gives a function that sums `values` by the lowest `bits` of their keys.
auto sums_by_key(const u32* keys, const float* values, int n, int bits) {
  u32 *sorted_keys = allocate(n), *distinct = allocate(n), *count = allocate(1);
  float *sorted_values = allocate<float>(n), *sums = allocate<float>(n);
  auto sort = CUB_CALL(DeviceRadixSort::SortPairs, keys, sorted_keys, values, sorted_values, n, 0, bits);
  auto reduce = CUB_CALL(DeviceReduce::ReduceByKey, sorted_keys, distinct, sorted_values, sums, count,
                         cuda::std::plus<>{}, n);
  return [=]() mutable {
    CHECK(sort());
    return reduce();
  };
}

template <int Groups, int Bits> double group_by_index(int n) {
  return median_time(sums_by_key(random_below(1, n, Groups), random_floats(2, n), n, Bits));
}

// The keys are spread over all 32 bits.
double group_by_key(int n, u32 groups) {
  u32* keys = generate(n, [=] __device__(int i) { return random_word(1, i) % groups * 0x9E3779B9u; });
  return median_time(sums_by_key(keys, random_floats(2, n), n, 32));
}

double group_by_key_few(int n) { return group_by_key(n, 100); }

double group_by_key_many(int n) { return group_by_key(n, ceil_div(n, 10)); }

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
  return run_cases(argc, argv, {
      {"group_by_index_6", group_by_index<6, 3>},
      {"group_by_index_4096", group_by_index<4096, 12>},
      {"group_by_key_few", group_by_key_few},
      {"group_by_key_many", group_by_key_many},
      {"histogram_weighted", histogram_weighted},
  });
}
