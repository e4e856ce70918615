/* remote YOKE DELAY [SELECTOR]: a device through `yoke serve`, against the same device without it
 * and against the bare pipe. The first two arguments are those programs. */
#include "bench/ratio.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LAUNCHES = 1000, ITEMS = 1 << 16, SAMPLES = 7, DELAY_MS = 20, PIPE_SIZE = 1 << 20 };

static const size_t transfer_size = (size_t)256 << 20;
static const char source[] = "kernel void add(global uint *x) { x[get_global_id(0)] += 1; }";

static yoke_queue *open_queue(const char *command, const char *selector) {
    yoke_runtime *runtime = NULL;
    yoke_queue *queue = NULL;
    BENCH_OK(yoke_open(&(yoke_options){sizeof(yoke_options), .remote = command}, &runtime));
    BENCH_OK(yoke_queue_create(runtime, selector, NULL, &queue));
    return queue;
}

/* The first round builds and loads the kernel, and allocates the buffer. Gives the median of the
 * others, in which it is also tuned, or the slowest. */
static double launches_and_a_read(yoke_queue *queue, bool slowest) {
    yoke_runtime *runtime = yoke_queue_runtime(queue);
    yoke_program *program = NULL;
    yoke_kernel *add = NULL;
    yoke_buffer *buffer = NULL;
    uint32_t found = 0;
    BENCH_OK(yoke_program_create(runtime, source, NULL, &program));
    BENCH_OK(yoke_kernel_create(program, "add", &add));
    BENCH_OK(yoke_buffer_create(runtime, ITEMS * sizeof found, &buffer));
    double samples[1 + SAMPLES];
    for (size_t round = 0; round <= SAMPLES; round++) {
        const double start = bench_seconds();
        for (int i = 0; i < LAUNCHES; i++)
            BENCH_OK(YOKE_LAUNCH(queue, add, yoke_range1(ITEMS), yoke_uses(buffer)));
        BENCH_OK(yoke_read(queue, buffer, 0, &found, sizeof found));
        samples[round] = bench_seconds() - start;
        BENCH_OK(found != (round + 1) * LAUNCHES &&
                 yoke_fail(YOKE_ERROR_CHECK, "the sum is wrong"));
    }
    BENCH_OK(yoke_close(runtime));
    const double median = bench_median(samples + 1, SAMPLES);
    return slowest ? samples[SAMPLES] : median;
}

static void move_all(int file, char *bytes, size_t size, bool writing) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = writing ? write(file, bytes + done, size - done)
                                      : read(file, bytes + done, size - done);
        if (count <= 0)
            _exit(EXIT_FAILURE);
        done += (size_t)count;
    }
}

static char *new_bytes(void) {
    char *bytes =
        mmap(NULL, transfer_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        _exit(EXIT_FAILURE);
    madvise(bytes, transfer_size, MADV_HUGEPAGE);
    return memset(bytes, 1, transfer_size);
}

/* Another process that takes the bytes, says so, and sends them back when it is asked to, through
 * pipes as large as Yoke's. It ends when they close. */
static void start_echo(int *to, int *from) {
    int up[2];
    int down[2];
    if (pipe2(up, O_CLOEXEC) != 0 || pipe2(down, O_CLOEXEC) != 0)
        exit(EXIT_FAILURE);
    fcntl(up[0], F_SETPIPE_SZ, PIPE_SIZE);
    fcntl(down[0], F_SETPIPE_SZ, PIPE_SIZE);
    if (fork() == 0) {
        close(up[1]);
        for (char *bytes = new_bytes();;) {
            move_all(up[0], bytes, transfer_size, false);
            move_all(down[1], bytes, 1, true);
            move_all(up[0], bytes, 1, false);
            move_all(down[1], bytes, transfer_size, true);
        }
    }
    close(up[0]);
    close(down[1]);
    *to = up[1];
    *from = down[0];
}

static void compare_transfers(const char *command) {
    int to = -1;
    int from = -1;
    start_echo(&to, &from);
    yoke_queue *queue = open_queue(command, "remote:0");
    char *bytes = new_bytes();
    void *far = NULL;
    BENCH_OK(yoke_malloc(yoke_queue_device(queue, 0), YOKE_POINTER_DEVICE, transfer_size, &far));
    const yoke_location ends[] = {yoke_at_pointer(far), yoke_at_pointer(bytes)};
    double rates[2][2][1 + SAMPLES];
    for (size_t round = 0; round <= SAMPLES; round++) {
        for (int back = 0; back < 2; back++) {
            const double start = bench_seconds();
            BENCH_OK(yoke_copy(queue, ends[back], ends[!back], transfer_size, NULL));
            BENCH_OK(yoke_queue_wait(queue));
            const double middle = bench_seconds();
            move_all(to, bytes, back ? 1 : transfer_size, true);
            move_all(from, bytes, back ? transfer_size : 1, false);
            rates[back][0][round] = (double)transfer_size * 1e-9 / (middle - start);
            rates[back][1][round] = (double)transfer_size * 1e-9 / (bench_seconds() - middle);
        }
    }
    for (int back = 0; back < 2; back++)
        bench_report(back ? "256 MiB from a remote device" : "256 MiB to a remote device",
                     "the bare pipe", "GB/s", bench_median(rates[back][0] + 1, SAMPLES),
                     bench_median(rates[back][1] + 1, SAMPLES), BENCH_AT_LEAST, 0.8);
    BENCH_OK(yoke_close(yoke_queue_runtime(queue)));
    close(to);
    wait(NULL);
}

int main(int count, char **words) {
    if (count < 3)
        return EXIT_FAILURE;
    const char *selector = count > 3 ? words[3] : "best";
    char direct[8192];
    char delayed[2 * sizeof direct];
    snprintf(direct, sizeof direct, "'%s' serve '%s'", words[1], selector);
    snprintf(delayed, sizeof delayed, "'%s' %d %s", words[2], DELAY_MS, direct);
    compare_transfers(direct);
    const double local = launches_and_a_read(open_queue(NULL, selector), false);
    const double near = launches_and_a_read(open_queue(direct, "remote:0"), false);
    const double far = launches_and_a_read(open_queue(delayed, "remote:0"), true);
    bench_report("1,000 launches and a read through a pipe", "locally", "ms", near * 1e3,
                 local * 1e3, BENCH_NO_TARGET, 0);
    bench_report("what 20 ms of delay each way adds to the local time", "a round trip", "ms",
                 (far - local) * 1e3, 2 * DELAY_MS, BENCH_AT_MOST, 3);
    return 0;
}
