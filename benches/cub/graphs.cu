// Chains of dependent launches in a CUDA graph.

#include "bench.cuh"

const int chain_items = 4096;

__global__ void add_one(const u32* a, u32* b) {
  int i = blockIdx.x * 256 + threadIdx.x;
  b[i] = a[i] + 1;
}

__global__ void stencil(const float* a, float* b) {
  u32 i = blockIdx.x * 256 + threadIdx.x;
  b[i] = a[(i + 1) % chain_items] + 1.0f;
}

// Times a graph of an even number of launches of `kernel`, which swap two buffers. The items start
// as their indices, and one run must leave `expected(i)` in each.
template <class T, class Expected>
double chain(int steps, void (*kernel)(const T*, T*), Expected expected) {
  std::vector<T> host(chain_items);
  for (int i = 0; i < chain_items; i++) host[i] = T(i);
  T* pair[2] = {upload(host), allocate<T>(chain_items)};

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int step = 0; step < steps; step++) {
    kernel<<<chain_items / 256, 256, 0, stream>>>(pair[step & 1], pair[~step & 1]);
  }
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&exec, graph));

  CHECK(cudaGraphLaunch(exec, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(cudaMemcpy(host.data(), pair[0], sizeof(T) * chain_items, cudaMemcpyDeviceToHost));
  for (int i = 0; i < chain_items; i++) {
    if (host[i] != T(expected(i))) {
      fprintf(stderr, "error: item %d of the chain is wrong\n", i);
      exit(1);
    }
  }
  return median_time([=] { return cudaGraphLaunch(exec, stream); });
}

double graph_chain(int steps) {
  return chain(steps, add_one, [=](int i) { return i + steps; });
}

double stencil_chain(int steps) {
  return chain(steps, stencil, [=](int i) { return (i + steps) % chain_items + steps; });
}

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"graph_chain", graph_chain, 1000},
      {"stencil_chain", stencil_chain, 1000},
  };
  return run_cases(argc, argv, cases);
}
