"""A launch from Python, against CuPy's RawKernel on the same GPU and the same arrays."""

import statistics
import sys
import time
from collections.abc import Callable

try:
    import cupy
    import numpy as np

    import yoke

    queue = yoke.use("cuda:0")
except (ImportError, LookupError) as error:
    print(f"skipped: {error}".splitlines()[0])
    sys.exit(77)

N, LAUNCHES, ROUNDS = 1024, 2000, 15
ours = yoke.Program("""kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}""").saxpy
theirs = cupy.RawKernel(
    """extern "C" __global__ void saxpy(float a, const float *x, float *y) {
        const int i = blockIdx.x * blockDim.x + threadIdx.x;
        y[i] += a * x[i];
    }""",
    "saxpy",
)
x, y = cupy.ones(N, "f4"), cupy.zeros(N, "f4")
own = yoke.array(x), yoke.array(y)
shared = yoke.from_dlpack(x.copy()), yoke.from_dlpack(y.copy())
factors = [np.float32(i % 7) for i in range(LAUNCHES)]
synchronize = cupy.cuda.Stream.null.synchronize


def with_cupy() -> None:
    for a in factors:
        theirs((N // 256,), (256,), (a, x, y))
    synchronize()


def with_cupy_waiting() -> None:
    for a in factors:
        theirs((N // 256,), (256,), (a, x, y))
        synchronize()


def with_yoke(xs: object, ys: object, waiting: bool = False) -> Callable[[], None]:
    def run() -> None:
        for a in factors:
            ours[N](a, xs, ys)
            if waiting:
                queue.wait()
        queue.wait()

    return run


def compare(
    what: str, mine: Callable[[], None], baseline: Callable[[], None], rounds: int, target: bool
) -> None:
    """The two take turns, and each round ends when the GPU has finished."""
    samples: tuple[list[float], list[float]] = [], []
    for _ in range(rounds):
        for run, times in zip((mine, baseline), samples, strict=True):
            start = time.perf_counter()
            run()
            times.append((time.perf_counter() - start) / LAUNCHES * 1e6)
    first, second = map(statistics.median, samples)
    verdict = f"<= 1.00\t{'met' if first <= second else 'MISSED'}" if target else "-\t-"
    print(f"ratio\t{what}\t{first:.4g} us\tCuPy\t{second:.4g} us\t{first / second:.3f}\t{verdict}")


compare("Python launch, buffers", with_yoke(*own), with_cupy, ROUNDS, True)
compare("Python launch, CuPy's arrays shared", with_yoke(*shared), with_cupy, ROUNDS, True)
expected = ROUNDS * sum(map(float, factors))
if own[1][N - 1] != expected or shared[1][N - 1] != expected or y[N - 1] != 2 * expected:
    sys.exit("a result is wrong")
compare("Python launch and wait, buffers", with_yoke(*own, True), with_cupy_waiting, 5, False)
compare("Python launch and wait, CuPy's arrays", with_yoke(x, y), with_cupy_waiting, 3, False)
