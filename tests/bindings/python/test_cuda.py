"""Sharing a GPU's memory: on the stand-in for CUDA, and on a real GPU where there is one."""

import ctypes

import numpy as np
import pytest

import yoke
from yoke import _dlpack

SAXPY = """kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}"""
N = 1 << 16


@pytest.fixture(scope="module")
def gpu():
    try:
        return yoke.Queue("cuda:0")
    except yoke.NotFoundError:
        pytest.skip("there is no CUDA device")


@pytest.fixture(scope="module")
def saxpy(gpu):
    return yoke.Program(SAXPY, queue=gpu).saxpy


@pytest.fixture
def driver(gpu):
    """Calls CUDA as another library would, with a stream of its own."""
    cuda = ctypes.CDLL("libcuda.so.1")
    context = ctypes.c_void_p()

    def call(name, *arguments):
        wide = [ctypes.c_size_t(a) if isinstance(a, int) else a for a in arguments]
        assert getattr(cuda, name)(*wide) == 0

    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call.stream = ctypes.c_void_p()
    call("cuStreamCreate", ctypes.byref(call.stream), 1)
    with gpu:
        yield call
    call("cuStreamDestroy_v2", call.stream)
    call("cuCtxSetCurrent", None)
    call("cuDevicePrimaryCtxRelease_v2", 0)


class Tensor:
    """Floats on the GPU, which it fills without waiting."""

    def __init__(self, driver, address):
        self.driver, self.address = driver, address

    def fill(self, value):
        bits = int(np.float32(value).view("u4"))
        self.driver("cuMemsetD32Async", self.address, bits, N, self.driver.stream)

    def first(self):
        value = ctypes.c_float()
        self.driver("cuMemcpyAsync", ctypes.byref(value), self.address, 4, self.driver.stream)
        self.driver("cuStreamSynchronize", self.driver.stream)
        return value.value

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, **options):
        where = (self.address, (N,), np.dtype("f4"), yoke.device("cuda:0"))
        return _dlpack.capsule_of(_dlpack.Memory(*where, False, None), True, False)


def moved():
    counters = yoke.counters(yoke.device("cuda:0"))
    return counters["bytes_in"] + counters["bytes_out"] + counters["bytes_peer"]


def test_another_librarys_memory_is_used_in_place_after_its_work(driver, saxpy):
    address = ctypes.c_size_t()
    driver("cuMemAlloc_v2", ctypes.byref(address), 4 * N)
    tensor, before = Tensor(driver, address.value), moved()
    tensor.fill(1)
    saxpy[N](1.0, tensor, tensor)
    assert tensor.first() == 2
    buffer = yoke.from_dlpack(tensor)
    for value in (3, 4):
        tensor.fill(value)
        saxpy[N](1.0, buffer, buffer)
        saxpy[N](1.0, buffer, buffer)
        yoke.wait()
        assert tensor.first() == 4 * value
    copy = yoke.array(tensor)
    assert moved() == before
    with yoke.Queue("host"):
        yoke.from_dlpack(tensor).write(np.full(N, 5, "f4"))
    assert (tensor.first(), copy[0]) == (5, 16)
    del buffer
    driver("cuMemFree_v2", address.value)


def test_an_export_is_on_the_gpu_and_the_consumers_writes_are_seen(driver, saxpy):
    buffer = yoke.array(np.ones(N, "f4"))
    assert buffer.__dlpack_device__() == (2, 0)
    memory = _dlpack.memory_of(buffer)
    tensor = Tensor(driver, memory.address)
    assert tensor.first() == 1
    tensor.fill(3)
    saxpy[N](1.0, buffer, buffer)
    assert buffer[N - 1] == 6
    tensor.fill(7)
    del memory
    assert buffer[N - 1] == 7
    with pytest.raises(BufferError):
        buffer.__dlpack__(dl_device=(1, 0), copy=False)


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_arrays_are_used_and_returned_without_a_copy(gpu, saxpy, name):
    library = pytest.importorskip(name, reason=f"{name} is not installed")
    where = {"device": "cuda"} if name == "torch" else {}

    def address(array):
        return array.data_ptr() if name == "torch" else array.data.ptr

    n, before = 1 << 26, moved()
    x = library.ones(n, dtype=library.float32, **where)
    y = library.zeros_like(x)
    saxpy[n](2, x, y)
    assert float(y.min()) == 2
    ys = yoke.from_dlpack(y, queue=gpu)
    assert address(library.from_dlpack(ys)) == address(y)
    own = yoke.zeros(n, "f4", queue=gpu)
    returned = library.from_dlpack(own)
    stream = library.cuda.Stream() if name == "torch" else library.cuda.Stream(non_blocking=True)
    with library.cuda.stream(stream) if name == "torch" else stream:
        for _ in range(50):
            y += 1
            returned += 1
        saxpy[n](1.0, ys, own)
        gpu.wait()
        assert float(returned.min()) == float(returned.max()) == 102
        in_stream = saxpy.on(yoke.Queue("cuda:0", stream=stream))
        for _ in range(10):
            in_stream[n](1.0, ys, own)
            returned -= 50
        assert float(returned.min()) == float(returned.max()) == 122
    library.cuda.synchronize() if name == "torch" else library.cuda.Device().synchronize()
    in_default = saxpy.on(yoke.Queue("cuda:0", stream=0))
    for _ in range(10):
        in_default[n](1.0, ys, own)
        returned -= 51
    assert float(returned.min()) == float(returned.max()) == 132
    assert address(library.from_dlpack(own)) == address(returned)
    assert moved() == before
    with pytest.raises(ValueError, match="not contiguous"):
        saxpy[4](1, x[::2], y)
    with pytest.raises(TypeError, match="float64"):
        saxpy[4](1, library.ones(4, dtype=library.float64, **where), y)


def test_a_native_kernel_takes_numpys_typed_numbers(gpu):
    source = 'extern "C" __global__ void put(float a, float *x) { x[threadIdx.x] = a; }'
    put = yoke.Program(source, language="cuda", queue=gpu).put
    x = yoke.zeros(4, "f4", queue=gpu)
    for value in (1, 2):
        put[yoke.Range(4, group=4)](np.float32(value), x)
        assert list(x) == [value] * 4
    with pytest.raises(TypeError, match=r"np.float32"):
        put[4](2.0, x)
