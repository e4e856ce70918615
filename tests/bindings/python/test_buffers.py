import gc
import pickle
import weakref

import numpy as np
import pytest

import yoke


class Foreign:
    """An array of some other library, which speaks only the first DLPack."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize(
    "data",
    [
        np.arange(24.0).reshape(2, 3, 4).T,
        np.arange(40000, dtype=">i4")[::-2],
        np.zeros((0, 3)),
        np.float32(2),
        [True, False],
        np.array([(1, 2.5)], "i2,f8"),
    ],
    ids=["transposed", "swapped", "empty", "scalar", "list", "records"],
)
def test_any_array_is_copied_in_and_out(queue, data):
    buffer = yoke.array(data)
    assert buffer.shape == np.shape(data)
    assert np.array_equal(buffer.numpy(), data)
    assert np.array_equal(pickle.loads(pickle.dumps(buffer.copy())), data)


def test_parts_and_views_act_as_numpys(queue):
    random = np.random.default_rng(1)
    model = np.zeros((6, 4), "i4")
    buffer = yoke.zeros((6, 4), "i4")
    for _ in range(30):
        a, b = map(int, random.integers(-6, 6, 2))
        key = [a, slice(a, b), (a, slice(b, None)), (a, b % 4), ...][random.integers(5)]
        values = random.integers(100, size=model[key].shape if random.integers(2) else None)
        model[key] = buffer[key] = values
        assert np.array_equal(buffer[key], model[key])
    model[1:], buffer[1:] = model[:-1], buffer[:-1]
    assert np.array_equal(buffer.reshape(-1, 8).view("i8"), model.reshape(-1, 8).view("i8"))
    for key in (np.s_[::2], np.s_[:, 0], 6, [1, 2], True):
        with pytest.raises(IndexError):
            buffer[key]


def test_a_write_never_changes_a_number_silently(host):
    buffer = yoke.zeros(2, "u1")
    with pytest.raises(TypeError, match="astype"):
        buffer.write([0.5, 1])
    with pytest.raises(OverflowError):
        buffer.write([1, 256])
    with pytest.raises(ValueError, match="do not fit"):
        buffer.write([1, 2, 3])
    with pytest.raises(ValueError, match="out="):
        buffer.numpy(out=np.zeros(1, "u1"))
    with pytest.raises(TypeError, match="numbers"):
        yoke.array([object()])


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
def test_an_imported_array_and_its_buffer_take_turns(queue, kernels, wrap):
    x, y = np.ones(4, "f4"), np.zeros(4, "f4")
    xs, ys = yoke.from_dlpack(wrap(x)), yoke.from_dlpack(wrap(y))
    for turn in (1, 2, 3):
        x[:] = turn
        y[:] = 100
        kernels.saxpy[4](1.0, xs, ys)
        kernels.saxpy[4](1.0, xs, ys)
        queue.wait()
        assert list(y) == [100 + 2 * turn] * 4
    kernels.saxpy[4](1.0, xs, ys)
    del ys
    assert y[0] == 109


def test_an_exported_buffer_stays_usable_and_in_place(queue, kernels):
    x, y = yoke.array(np.ones(4, "f4")), yoke.zeros((2, 2), "f4")
    with yoke.record() as step:
        kernels.saxpy[4](1.0, x, y)
    step.replay()
    seen = np.from_dlpack(y)
    assert seen.tolist() == [[1, 1], [1, 1]]
    assert np.from_dlpack(y[1]).ctypes.data == seen.ctypes.data + 8
    step.replay()
    kernels.saxpy[4](1.0, x, y)
    queue.wait()
    assert seen[0, 0] == 3
    del y, step
    assert np.array_equal(yoke.zeros(4, "f4").numpy(), [0] * 4)
    assert seen[1, 1] == 3


def test_an_export_survives_eviction_and_ends_with_its_last_array(kernels):
    with yoke.Queue("sim:2") as small:
        n = 1 << 19
        y = yoke.array(np.ones(n, "f4"))
        seen = np.from_dlpack(y)
        for other in [yoke.zeros(n, "f4") for _ in range(6)]:
            kernels.saxpy[n](1.0, y, other)
        kernels.saxpy[n](1.0, y, y)
        small.wait()
        assert seen[-1] == 2
        del seen
        before = yoke.counters(small.devices[0])["bytes_out"]
        kernels.saxpy[n](1.0, y, y)
        small.wait()
        assert yoke.counters(small.devices[0])["bytes_out"] == before


def test_a_large_buffer_that_was_used_in_part_is_exported_whole(queue, kernels):
    n = 1 << 26
    y = yoke.zeros(n, "f4")
    y[:4] = 1
    kernels.saxpy[4](1.0, y, y)
    seen = np.from_dlpack(y)
    kernels.saxpy[4](1.0, y, y)
    queue.wait()
    assert (seen[0], seen[n // 2], seen[-1]) == (4, 0, 0)


def test_two_buffers_over_one_array_are_ordered(queue, kernels):
    x = np.ones(8, "f4")
    whole, tail = yoke.from_dlpack(x), yoke.from_dlpack(x[4:])
    kernels.saxpy[8](1.0, whole, whole)
    kernels.saxpy[4](1.0, tail, tail)
    kernels.saxpy[2](1.0, x[6:], x[6:])
    assert list(x) == [2, 2, 2, 2, 4, 4, 8, 8]
    del whole, tail
    head = yoke.from_dlpack(x[:4])
    for use in (yoke.from_dlpack, yoke.sum):
        with pytest.raises(ValueError, match="share the whole array once"):
            use(x[2:])
    assert head[0] == 2


def test_a_traceback_does_not_keep_an_array_borrowed(host, kernels):
    x = np.ones(8, "f4")
    with pytest.raises(yoke.ArgumentError) as kept:
        kernels.saxpy[8](1.0, x[:4], x[:4])
    kernels.saxpy[8](1.0, x, x)
    assert (x[0], kept.value.status) == (2, "wrong argument")


def test_memory_is_kept_while_it_is_needed_and_no_longer(host):
    x = np.arange(4.0)
    alive = weakref.ref(x)
    buffer = yoke.from_dlpack(Foreign(x))[1:]
    capsules = [buffer.__dlpack__(), buffer.__dlpack__(max_version=(1, 0))]
    del x, buffer
    gc.collect()
    assert alive() is not None
    del capsules
    assert alive() is None


def test_the_newer_dlpack_tells_of_read_only_memory_and_copies(host):
    class Newer:
        def __init__(self, buffer, **options):
            self.__dlpack__ = lambda **given: buffer.__dlpack__(**given, **options)

    fixed = yoke.from_dlpack(np.frombuffer(b"\1\2", "u1"))
    with pytest.raises(BufferError, match="read-only"):
        fixed.__dlpack__()
    with pytest.raises(ValueError, match="read-only"):
        yoke.from_dlpack(Newer(fixed)).write(0)
    copy = yoke.from_dlpack(Newer(fixed, copy=True))
    copy[0] = 9
    assert (list(fixed), list(copy)) == ([1, 2], [9, 2])
    with pytest.raises(ValueError, match="not contiguous"):
        yoke.from_dlpack(Foreign(np.zeros((2, 3)).T))


def test_the_algorithms_agree_with_numpy(host):
    x = np.random.default_rng(2).integers(-50, 50, 1000).astype("i4")
    buffer = yoke.array(x)
    assert (yoke.sum(buffer), yoke.min(x), yoke.max(x)) == (x.sum(), x.min(), x.max())
    assert (yoke.argmin(x), yoke.argmax(buffer)) == (x.argmin(), x.argmax())
    assert yoke.dot(x, buffer, out=yoke.zeros((), "i4")).item() == x @ x
    assert np.array_equal(yoke.scan(x), x.cumsum())
    assert np.array_equal(yoke.scan(buffer, exclusive=True, out=buffer), x.cumsum() - x)
    assert np.array_equal(yoke.compact(x, x > 0), x[x > 0])
    keys, order = x.copy(), np.arange(1000, dtype="i4")
    yoke.sort(keys, order, descending=True)
    assert np.array_equal(order, np.argsort(-x, kind="stable"))
    assert np.array_equal(yoke.gather(x, order), keys)
    with pytest.raises(TypeError, match="32 or 64 bits"):
        yoke.sum(np.zeros(4, "f2"))


def test_a_view_that_opencl_cannot_take_is_refused_at_once(kernels):
    try:
        queue = yoke.Queue("opencl:0")
    except yoke.NotFoundError:
        pytest.skip("there is no OpenCL device")
    with queue:
        x = yoke.array(np.ones(2048, "f4"))
        kernels.saxpy[1024](1.0, x, x[1024:])
        with pytest.raises(ValueError, match="starts at byte 4 "):
            kernels.saxpy[4](1.0, x, x[1:])
        x[1:3] = 5
        yoke.sum(x[1:], out=x[3:4])
        assert list(x[2:5]) == [5, 3079, 1]


def test_a_buffer_and_the_array_that_it_shares_may_overlap_in_a_copy(queue):
    counted = np.arange(1 << 20, dtype="i4")
    shared = counted.copy()
    buffer = yoke.from_dlpack(shared)
    buffer[1:] = shared[:-1]
    queue.wait()
    assert np.array_equal(shared[1:], counted[:-1])
    buffer[1:-1].numpy(out=shared[2:])
    assert np.array_equal(shared[2:], counted[:-2])
