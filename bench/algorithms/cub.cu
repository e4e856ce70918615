#include "peers.h"

#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUB: %s\n", cudaGetErrorString(error));
        std::exit(1);
    }
}

template <class T> struct device_array {
    T *items = nullptr;
    size_t size;

    explicit device_array(size_t count, const T *contents = nullptr) : size(count * sizeof(T)) {
        check(cudaMalloc(&items, size));
        if (contents)
            check(cudaMemcpy(items, contents, size, cudaMemcpyHostToDevice));
    }
    ~device_array() {
        cudaFree(items);
    }
    void read(T *destination) const {
        check(cudaMemcpy(destination, items, size, cudaMemcpyDeviceToHost));
    }
};

// `call` takes CUB's scratch memory and its size. Allocating that is not timed.
template <class Call> static void measure(Call call, int batch, int repeats, double *seconds) {
    size_t size = 0;
    check(call(nullptr, size));
    const device_array<char> scratch(size);
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    check(call(scratch.items, size));
    for (int repeat = 0; repeat < repeats; repeat++) {
        check(cudaEventRecord(start));
        for (int i = 0; i < batch; i++)
            check(call(scratch.items, size));
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, start, end));
        seconds[repeat] = milliseconds * 1e-3 / batch;
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(end));
}

void cub_sum(const double *items, size_t count, double *sum, int batch, int repeats,
             double *seconds) {
    const device_array<double> from(count, items), to(1);
    measure(
        [&](void *scratch, size_t &size) {
            return cub::DeviceReduce::Sum(scratch, size, from.items, to.items, int(count));
        },
        batch, repeats, seconds);
    to.read(sum);
}

void cub_scan(uint32_t *items, size_t count, int batch, int repeats, double *seconds) {
    const device_array<uint32_t> from(count, items), to(count);
    measure(
        [&](void *scratch, size_t &size) {
            return cub::DeviceScan::ExclusiveSum(scratch, size, from.items, to.items, int(count));
        },
        batch, repeats, seconds);
    to.read(items);
}

void cub_sort(uint32_t *keys, uint32_t *values, size_t count, int repeats, double *seconds) {
    const device_array<uint32_t> from_keys(count, keys), from_values(count, values);
    const device_array<uint32_t> to_keys(count), to_values(count);
    measure(
        [&](void *scratch, size_t &size) {
            return cub::DeviceRadixSort::SortPairs(scratch, size, from_keys.items, to_keys.items,
                                                   from_values.items, to_values.items, int(count));
        },
        1, repeats, seconds);
    to_keys.read(keys);
    to_values.read(values);
}
