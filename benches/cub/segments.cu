// Reductions of segments and of runs of equal keys.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "bench.cuh"

double run_length(int n) {
  u32 *keys = keys_in_runs(n), *distinct = allocate(n), *lengths = allocate(n),
      *count = allocate(1);
  return median_time(CUB_CALL(DeviceRunLengthEncode::Encode, keys, distinct, lengths, count, n));
}

template <class T> double sums_of_runs(T* values, int n) {
  u32 *keys = keys_in_runs(n), *distinct = allocate(n), *count = allocate(1);
  T* sums = allocate<T>(n);
  return median_time(CUB_CALL(DeviceReduce::ReduceByKey, keys, distinct, values, sums, count,
                              cuda::std::plus<>{}, n));
}

double reduce_by_key(int n) { return sums_of_runs(random_words(1, n), n); }

double reduce_by_key_f32(int n) { return sums_of_runs(random_floats(1, n), n); }

template <int Len> double segmented_reduce(int n) {
  float *items = random_floats(1, n), *sums = allocate<float>(n / Len);
  int* offsets = even_offsets(n, Len);
  return median_time(
      CUB_CALL(DeviceSegmentedReduce::Sum, items, sums, n / Len, offsets, offsets + 1));
}

double segmented_argmax(int n) {
  const int len = 1000;
  float* items = random_floats(1, n);
  auto* peaks = allocate<cub::KeyValuePair<int, float>>(n / len);
  int* offsets = even_offsets(n, len);
  return median_time(
      CUB_CALL(DeviceSegmentedReduce::ArgMax, items, peaks, n / len, offsets, offsets + 1));
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"run_length", run_length},
      {"reduce_by_key", reduce_by_key},
      {"reduce_by_key_f32", reduce_by_key_f32},
      {"segmented_reduce_8", segmented_reduce<8>},
      {"segmented_reduce_1000", segmented_reduce<1000>},
      {"segmented_argmax", segmented_argmax},
  };
  return run_cases(argc, argv, cases);
}
