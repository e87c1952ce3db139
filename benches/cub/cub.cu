// Times NVIDIA's CUB primitives and two CUDA graphs on resident data: the native reference.
// nvcc -O3 -arch=native cub.cu -o cub && ./cub 1000000 100000000
// With no sizes, it times only the graphs.
// Prints "cub CASE ITEMS MILLISECONDS ms": the median of 7 rounds of 10 back-to-back runs.
#include <cub/cub.cuh>
#include <thrust/iterator/transform_iterator.h>
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#define CHECK(call) do { cudaError_t e = (call); if (e) { fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(e)); exit(1); } } while (0)

template <class Run> void report(const char* name, int n, Run run) {
  std::vector<double> ms;
  for (int round = 0; round < 8; round++) {
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 10; i++) CHECK(run());
    CHECK(cudaDeviceSynchronize());
    if (round) ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / 10);
  }
  std::sort(ms.begin(), ms.end());
  printf("cub %s %d %.4f ms\n", name, n, ms[ms.size() / 2]);
}

unsigned* upload(int n, unsigned mask) {
  static unsigned long long s = 0x9E3779B97F4A7C15ull;
  std::vector<unsigned> v(n);
  for (auto& x : v) { s ^= s << 13; s ^= s >> 7; s ^= s << 17; x = unsigned(s >> 24) & mask; }
  unsigned* p;
  CHECK(cudaMalloc(&p, 4ull * n));
  CHECK(cudaMemcpy(p, v.data(), 4ull * n, cudaMemcpyHostToDevice));
  return p;
}

struct TwoMaps {
  __host__ __device__ unsigned operator()(unsigned x) const { x = x * 3 + 1; return x ^ (x >> 7); }
};

struct Greater {
  __host__ __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <int Width> struct Row {
  unsigned words[Width];
  __host__ __device__ Row operator+(Row other) const {
    for (int k = 0; k < Width; k++) other.words[k] += words[k];
    return other;
  }
};

__global__ void add_one(const unsigned* a, unsigned* b) { int i = blockIdx.x * 256 + threadIdx.x; b[i] = a[i] + 1; }

__global__ void stencil(const float* a, float* b) { unsigned i = blockIdx.x * 256 + threadIdx.x; b[i] = a[(i + 1) % 4096] + 1.0f; }

// Times a graph of 1,000 dependent launches of `kernel`, which swap two buffers of 4,096 items. The
// items start as their indices, and one run must leave `expected(i)` in each.
template <class T, class Expected> void report_chain(const char* name, void (*kernel)(const T*, T*), Expected expected) {
  const int items = 4096, steps = 1000;
  std::vector<T> host(items);
  for (int i = 0; i < items; i++) host[i] = T(i);
  T* pair[2];
  for (T*& buffer : pair) CHECK(cudaMalloc(&buffer, sizeof(T) * items));
  CHECK(cudaMemcpy(pair[0], host.data(), sizeof(T) * items, cudaMemcpyHostToDevice));

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int step = 0; step < steps; step++) kernel<<<items / 256, 256, 0, stream>>>(pair[step & 1], pair[~step & 1]);
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&exec, graph));

  CHECK(cudaGraphLaunch(exec, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemcpy(host.data(), pair[0], sizeof(T) * items, cudaMemcpyDeviceToHost));
  for (int i = 0; i < items; i++) {
    if (host[i] != T(expected(i))) { fprintf(stderr, "%s: item %d is wrong\n", name, i); exit(1); }
  }
  report(name, steps, [&] { return cudaGraphLaunch(exec, stream); });
}

int main(int argc, char** argv) {
  void* scratch;
  size_t bytes = 4ull << 30;
  CHECK(cudaMalloc(&scratch, bytes));
  for (int arg = 1; arg < argc; arg++) {
    int n = atoi(argv[arg]);
    unsigned *a = upload(n, ~0u), *b = upload(n, 0), *c = upload(n, ~0u), *d = upload(n, 0);
    unsigned *flags = upload(n, 1), *small = upload(n, 255), *out = upload(256, 0);
    report("copy", n, [&] { return cudaMemcpyAsync(b, a, 4ull * n, cudaMemcpyDeviceToDevice); });
    report("scan", n, [&] { return cub::DeviceScan::InclusiveSum(scratch, bytes, a, b, n); });
    report("scan_f32", n, [&] { return cub::DeviceScan::InclusiveSum(scratch, bytes, (float*)flags, (float*)b, n); });
    report("scan_max_f32", n, [&] { return cub::DeviceScan::InclusiveScan(scratch, bytes, (float*)a, (float*)b, Greater{}, n); });
    report("scan_rows_8", n, [&] { return cub::DeviceScan::InclusiveSum(scratch, bytes, (Row<8>*)a, (Row<8>*)b, n / 8); });
    report("scan_rows_32", n, [&] { return cub::DeviceScan::InclusiveSum(scratch, bytes, (Row<32>*)a, (Row<32>*)b, n / 32); });
    report("reduce_min_f32", n, [&] { return cub::DeviceReduce::Min(scratch, bytes, (float*)a, (float*)out, n); });
    report("reduce", n, [&] { return cub::DeviceReduce::Sum(scratch, bytes, a, out, n); });
    auto mapped = thrust::make_transform_iterator(a, TwoMaps{});
    report("map_map_reduce", n, [&] { return cub::DeviceReduce::Sum(scratch, bytes, mapped, out, n); });
    report("histogram256", n, [&] { return cub::DeviceHistogram::HistogramEven(scratch, bytes, small, out, 257, 0u, 256u, n); });
    report("histogram256_equal", n, [&] { return cub::DeviceHistogram::HistogramEven(scratch, bytes, d, out, 257, 0u, 256u, n); });
    report("compact", n, [&] { return cub::DeviceSelect::Flagged(scratch, bytes, a, flags, b, out, n); });
    report("sort_keys", n, [&] { return cub::DeviceRadixSort::SortKeys(scratch, bytes, a, b, n); });
    report("sort_i32", n, [&] { return cub::DeviceRadixSort::SortKeys(scratch, bytes, (int*)a, (int*)b, n); });
    report("sort_f32", n, [&] { return cub::DeviceRadixSort::SortKeys(scratch, bytes, (float*)a, (float*)b, n); });
    report("sort_pairs", n, [&] { return cub::DeviceRadixSort::SortPairs(scratch, bytes, a, b, c, d, n); });
    for (unsigned* p : {a, b, c, d, flags, small, out}) CHECK(cudaFree(p));
  }
  report_chain("graph_chain", add_one, [](int i) { return i + 1000; });
  report_chain("stencil_chain", stencil, [](int i) { return (i + 1000) % 4096 + 1000; });
}
