// The transfers of a stream, from and to pageable memory, with no work between them.
#include "bench.cuh"

const int chunks = 125;

// Uploads `n` words in chunks, and reads `1 / divisor` of each back if `divisor` is not 0.
double transfers(int n, int divisor) {
  int chunk = n / chunks + (n % chunks != 0);
  std::vector<u32> items(n, 1), kept(chunk);
  u32* device = allocate(chunk);
  auto run = [&] {
    for (size_t first = 0; first < items.size(); first += chunk) {
      size_t bytes = sizeof(u32) * std::min<size_t>(chunk, items.size() - first);
      CHECK(cudaMemcpy(device, &items[first], bytes, cudaMemcpyHostToDevice));
      if (divisor) CHECK(cudaMemcpy(kept.data(), device, bytes / divisor, cudaMemcpyDeviceToHost));
    }
    return cudaSuccess;
  };
  return median_time(run, 1);
}

double stream_reduce(int n) { return transfers(n, 0); }

double stream_compact(int n) { return transfers(n, 2); }

int main(int argc, char** argv) {
  std::vector<Case> cases = {
      {"stream_reduce", stream_reduce},
      {"stream_compact", stream_compact},
  };
  return run_cases(argc, argv, cases);
}
