#include "peers.h"

#include <chrono>
#include <parallel/algorithm>
#include <vector>

void parallel_sort(uint32_t *keys, uint32_t *values, size_t count, int repeats, double *seconds) {
    struct pair {
        uint32_t key;
        uint32_t value;
    };
    std::vector<pair> pairs(count);
    for (int repeat = -1; repeat < repeats; repeat++) {
        for (size_t i = 0; i < count; i++)
            pairs[i] = {keys[i], values[i]};
        const auto start = std::chrono::steady_clock::now();
        __gnu_parallel::stable_sort(pairs.begin(), pairs.end(),
                                    [](pair a, pair b) { return a.key < b.key; });
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        if (repeat >= 0)
            seconds[repeat] = taken.count();
    }
    for (size_t i = 0; i < count; i++) {
        keys[i] = pairs[i].key;
        values[i] = pairs[i].value;
    }
}
