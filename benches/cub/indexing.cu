// Programs that move items or number them.
#include <cub/device/device_scan.cuh>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/scatter.h>
#include <thrust/sequence.h>

#include "bench.cuh"

cudaError_t copy_words(u32* to, const u32* from, int len) {
  return cudaMemcpyAsync(to, from, sizeof(u32) * len, cudaMemcpyDeviceToDevice);
}

double copy_range(int n, int start, int len) {
  u32 *items = random_words(1, n), *output = allocate(len);
  return median_time([=] { return copy_words(output, items + start, len); });
}

double copy_all(int n) { return copy_range(n, 0, n); }

double take(int n) { return copy_range(n, 0, n / 2); }

double slice(int n) { return copy_range(n, n / 3, n / 2); }

double concat(int n) {
  int first = ceil_div(n, 3), second = n - n / 3;
  u32 *a = random_words(1, first), *b = random_words(2, second), *output = allocate(first + second);
  return median_time([=] {
    CHECK(copy_words(output, a, first));
    return copy_words(output + first, b, second);
  });
}

double gather_words(int n) {
  u32 *items = random_words(1, n), *indices = random_below(1, n, n), *output = allocate(n);
  return median_time([=] {
    thrust::gather(thrust::cuda::par_nosync, indices, indices + n, items, output);
    return cudaSuccess;
  });
}

// Unlike gexec, Thrust neither zeroes the output nor says which of two items with one index wins.
double scatter_words(int n) {
  u32 *items = random_words(1, n), *indices = random_below(1, n, n), *output = allocate(n);
  return median_time([=] {
    thrust::scatter(thrust::cuda::par_nosync, items, items + n, indices, output);
    return cudaSuccess;
  });
}

double sequence_words(int n) {
  u32* output = allocate(n);
  return median_time([=] {
    thrust::sequence(thrust::cuda::par_nosync, output, output + n);
    return cudaSuccess;
  });
}

// CUB has no such program. After its scan, a thread writes the outputs of each count.
double expand(int n) {
  int len = ceil_div(n, 4);
  u32 *counts = random_words(1, len, 7), *starts = allocate(len);
  uint2* origins = allocate<uint2>(7 * size_t(len));
  auto scan = CUB_CALL(DeviceScan::ExclusiveSum, counts, starts, len);
  auto write = [=] __device__(int item) {
    u32 start = starts[item], count = counts[item];
    for (u32 rank = 0; rank < count; rank++) origins[start + rank] = make_uint2(item, rank);
  };
  return median_time([&] {
    CHECK(scan());
    return for_each(len, write);
  });
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"copy", copy_all},       {"take", take},           {"slice", slice},
      {"concat", concat},       {"gather", gather_words}, {"scatter", scatter_words},
      {"iota", sequence_words}, {"expand", expand},
  };
  return run_cases(argc, argv, cases);
}
