// Radix sorts.
#include <cub/device/device_radix_sort.cuh>

#include "bench.cuh"

template <class K> double sort_of(const K* keys, int n, int bits = 8 * sizeof(K)) {
  K* sorted = allocate<K>(n);
  return median_time(CUB_CALL(DeviceRadixSort::SortKeys, keys, sorted, n, 0, bits));
}

double sort_keys(int n) { return sort_of(random_words(1, n), n); }

// The sort is not told that the upper half of each key is zero.
double sort_keys_16bit_values(int n) { return sort_of(random_words(1, n, 0xffff), n); }

double sort_i32(int n) { return sort_of(reinterpret_cast<int*>(random_words(1, n)), n); }

double sort_f32(int n) { return sort_of(reinterpret_cast<float*>(random_words(1, n)), n); }

double sort_u64(int n) { return sort_of(wide_words(n), n); }

u32* ascending_words(int n) {
  const u32* keys = random_words(1, n);
  u32* sorted = allocate(n);
  CHECK(CUB_CALL(DeviceRadixSort::SortKeys, keys, sorted, n)());
  return sorted;
}

double sort_sorted(int n) { return sort_of(ascending_words(n), n); }

double sort_reversed(int n) {
  u32* sorted = ascending_words(n);
  return sort_of(generate(n, [=] __device__(int i) { return sorted[n - 1 - i]; }), n);
}

double sort_equal(int n) {
  return sort_of(generate(n, [] __device__(int) { return 0x12345678u; }), n);
}

// Eight distinct keys.
double sort_few(int n) {
  return sort_of(
      generate(n, [] __device__(int i) { return random_word(1, random_word(2, i) & 7); }), n);
}

// A key and its value are the halves of a 64-bit word, of which only the key's bits are sorted.
double sort_interleaved(int n) { return sort_of(wide_words(n), n, 32); }

double sort_with_values(const u32* values, int n) {
  const u32* keys = random_words(1, n);
  u32 *sorted_keys = allocate(n), *sorted_values = allocate(n);
  return median_time(
      CUB_CALL(DeviceRadixSort::SortPairs, keys, sorted_keys, values, sorted_values, n));
}

double sort_pairs(int n) { return sort_with_values(random_words(2, n), n); }

// The indices are made off the clock.
double argsort(int n) {
  return sort_with_values(generate(n, [] __device__(int i) { return u32(i); }), n);
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"sort_keys", sort_keys},         {"sort_keys_16bit_values", sort_keys_16bit_values},
      {"sort_i32", sort_i32},           {"sort_f32", sort_f32},
      {"sort_u64", sort_u64},           {"sort_sorted", sort_sorted},
      {"sort_reversed", sort_reversed}, {"sort_equal", sort_equal},
      {"sort_few", sort_few},           {"sort_interleaved", sort_interleaved},
      {"sort_pairs", sort_pairs},       {"argsort", argsort},
  };
  return run_cases(argc, argv, cases);
}
