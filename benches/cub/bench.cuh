// What the native peers share: their data, the method that times them, and their command line.
// Each `.cu` file here is a program of its own, which `../ratios.py` builds and runs. By hand:
//
//     nvcc -O3 -arch=native --extended-lambda sorts.cu -o sorts
//     ./sorts 1000000 100000000 sort_keys argsort
//
// The numbers are sizes, and the rest are cases. With no cases, a program runs all that it has.
// It prints lines "cub CASE ITEMS MS ms". A case has data of the same distribution as the case of
// that name in `../src/cases`.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

using u32 = std::uint32_t;
using u64 = std::uint64_t;

#define CHECK(call) check((call), #call)

inline void check(cudaError_t status, const char* what) {
  if (status != cudaSuccess) {
    fprintf(stderr, "error: %s: %s\n", what, cudaGetErrorString(status));
    exit(1);
  }
}

// The device memory of the current case, which is freed when it ends.
inline std::vector<void*> allocations;

template <class T = u32> T* allocate(size_t len) {
  void* items;
  CHECK(cudaMalloc(&items, sizeof(T) * std::max<size_t>(len, 1)));
  allocations.push_back(items);
  return static_cast<T*>(items);
}

template <class T> T* upload(const std::vector<T>& host) {
  T* items = allocate<T>(host.size());
  CHECK(cudaMemcpy(items, host.data(), sizeof(T) * host.size(), cudaMemcpyHostToDevice));
  return items;
}

template <class T> T download(const T* item) {
  T host;
  CHECK(cudaMemcpy(&host, item, sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

template <class Body> __global__ void for_each_kernel(int len, Body body) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < len) body(i);
}

// Calls `body(i)` on the device for each index below `len`.
template <class Body> cudaError_t for_each(int len, Body body) {
  for_each_kernel<<<len / 256 + 1, 256>>>(len, body);
  return cudaGetLastError();
}

template <class T, class Item> __global__ void generate_kernel(T* items, int len, Item item) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < len) items[i] = item(i);
}

// A new array that holds `item(i)` at each index.
template <class T = u32, class Item> T* generate(int len, Item item) {
  T* items = allocate<T>(len);
  generate_kernel<<<len / 256 + 1, 256>>>(items, len, item);
  CHECK(cudaGetLastError());
  return items;
}

// A random word for each seed and index, by the mixing function of SplitMix64.
__host__ __device__ inline u32 random_word(u32 seed, u32 index) {
  u64 x = (u64(seed) << 32 | index) * 0x9E3779B97F4A7C15ull;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ull;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBull;
  return u32((x ^ (x >> 31)) >> 32);
}

inline u32* random_words(u32 seed, int len, u32 mask = ~0u) {
  return generate(len, [=] __device__(int i) { return random_word(seed, i) & mask; });
}

inline u32* random_below(u32 seed, int len, u32 bound) {
  return generate(len, [=] __device__(int i) { return random_word(seed, i) % bound; });
}

// Floats from 0 up to 1.
inline float* random_floats(u32 seed, int len) {
  return generate<float>(
      len, [=] __device__(int i) { return (random_word(seed, i) >> 8) / 16777216.f; });
}

// Words that are spread over all 64 bits.
inline u64* wide_words(int len) {
  return generate<u64>(len,
                       [] __device__(int i) { return random_word(1, i) * 0x9E3779B97F4A7C15ull; });
}

// Keys that ascend from 0 in steps of one, in runs of 16 on average.
inline u32* keys_in_runs(int len) {
  std::vector<u32> keys(len);
  u32 key = 0;
  for (int i = 0; i < len; i++) keys[i] = key += random_word(1, i) % 16 == 0;
  return upload(keys);
}

// The offsets of as many whole segments of `len` as `items` hold.
inline int* even_offsets(int items, int len) {
  return generate<int>(items / len + 1, [=] __device__(int i) { return i * len; });
}

inline int ceil_div(int a, int b) { return (a + b - 1) / b; }

// The milliseconds of `run`: the median of 7 rounds, after one to warm up, of `runs` back to back
// with one wait.
template <class Run> double median_time(Run run, int runs = 10) {
  const int rounds = 7;
  std::vector<double> times;
  for (int round = 0; round <= rounds; round++) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < runs; i++) CHECK(run());
    CHECK(cudaDeviceSynchronize());
    std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
    if (round > 0) times.push_back(elapsed.count() / runs);
  }
  std::sort(times.begin(), times.end());
  return times[rounds / 2];
}

// Gives a call of CUB the scratch memory that it asks for. The result runs it with no arguments.
template <class Call> auto with_scratch(Call call) {
  size_t bytes = 0;
  CHECK(call(nullptr, bytes));
  void* scratch = allocate<char>(bytes);
  return [=]() mutable { return call(scratch, bytes); };
}

// The function `cub::name` on these arguments, with its scratch memory.
#define CUB_CALL(name, ...) \
  with_scratch([=](void* scratch, size_t& bytes) { return cub::name(scratch, bytes, __VA_ARGS__); })

// `ratios.py` finds the cases of a program by the lines `{"name", function},` of its table.
struct Case {
  const char* name;
  // Gives the milliseconds for a number of items.
  double (*measure)(int items);
  // The size that the case always has, or 0.
  int fixed_size = 0;
};

inline void run_case(const Case& chosen, int items) {
  printf("cub %s %d %.4f ms\n", chosen.name, items, chosen.measure(items));
  fflush(stdout);
  for (void* memory : allocations) CHECK(cudaFree(memory));
  allocations.clear();
}

inline int run_cases(int argc, char** argv, const std::vector<Case>& all) {
  std::vector<int> sizes;
  std::vector<Case> cases;
  for (std::string argument : std::vector<std::string>(argv + 1, argv + argc)) {
    auto named = std::find_if(all.begin(), all.end(), [&](Case c) { return c.name == argument; });
    if (named != all.end()) {
      cases.push_back(*named);
    } else if (int size = atoi(argument.c_str()); size > 0) {
      sizes.push_back(size);
    } else {
      fprintf(stderr, "error: `%s` is neither a size nor a case of %s\n", argument.c_str(),
              argv[0]);
      return 1;
    }
  }
  if (sizes.empty()) sizes = {1000000};
  for (const Case& chosen : cases.empty() ? all : cases) {
    for (int items : chosen.fixed_size ? std::vector<int>{chosen.fixed_size} : sizes)
      run_case(chosen, items);
  }
  return 0;
}
