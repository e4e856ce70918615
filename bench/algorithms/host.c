/* The sort on the host, beside libstdc++'s parallel one. */
#include "measure.h"
#include "peers.h"

int main(void) {
    yoke_queue *queue = open_queue("host");
    compare_sorts(queue, "host: sort 2^24 pairs", (size_t)1 << 24, 3, "parallel stable_sort",
                  parallel_sort, 1.0);
    BENCH_OK(yoke_close(yoke_queue_runtime(queue)));
    return 0;
}
