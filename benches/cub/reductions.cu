// Reductions of a whole array.
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/transform_iterator.h>

#include "bench.cuh"

struct TwoMaps {
  __host__ __device__ u32 operator()(u32 x) const {
    x = x * 3 + 1;
    return x ^ (x >> 7);
  }
};

template <class T, class Items> double sum_of(Items items, int n) {
  T* sum = allocate<T>(1);
  return median_time(CUB_CALL(DeviceReduce::Sum, items, sum, n));
}

double reduce(int n) { return sum_of<u32>(random_words(1, n), n); }

double reduce_f32(int n) { return sum_of<float>(random_floats(1, n), n); }

double reduce_u64(int n) { return sum_of<u64>(wide_words(n), n); }

double reduce_f64(int n) {
  auto item = [] __device__(int i) { return random_word(1, i) / 4294967296.0; };
  return sum_of<double>(generate<double>(n, item), n);
}

double map_map_reduce(int n) {
  return sum_of<u32>(thrust::make_transform_iterator(random_words(1, n), TwoMaps{}), n);
}

double reduce_min_f32(int n) {
  float *items = random_floats(1, n), *least = allocate<float>(1);
  return median_time(CUB_CALL(DeviceReduce::Min, items, least, n));
}

double argmin(int n) {
  float *items = random_floats(1, n), *least = allocate<float>(1);
  long long* index = allocate<long long>(1);
  return median_time(CUB_CALL(DeviceReduce::ArgMin, items, least, index, n));
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"reduce", reduce},
      {"reduce_in_sections", reduce},
      {"reduce_f32", reduce_f32},
      {"reduce_u64", reduce_u64},
      {"reduce_f64", reduce_f64},
      {"reduce_min_f32", reduce_min_f32},
      {"argmin", argmin},
      {"map_map_reduce", map_map_reduce},
  };
  return run_cases(argc, argv, cases);
}
