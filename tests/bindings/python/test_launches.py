import array
import ctypes
import pickle

import numpy as np
import pytest

import yoke

PARTICLE = np.dtype([("tag", "i1"), ("mass", "f8")], align=True)
INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


def floats(n=8):
    return np.arange(n, dtype=np.float32)


def test_numpy_arrays_go_in_and_come_out(queue, kernels):
    x, y = floats(100003), np.ones(100003, np.float32)
    kernels.saxpy[len(x)](2, x, y)
    assert np.array_equal(y, 1 + 2 * x)


def test_repeated_launches_take_new_values_buffers_and_ranges(queue, kernels):
    x, y, z = yoke.array(floats()), yoke.zeros(8, "f4"), yoke.zeros(8, "f4")
    for a, n, to in [(1.0, 8, y), (2.0, 4, y), (3, 8, z), (np.float32(4), np.int64(8), z)] * 2:
        kernels.saxpy[n](a, x, to)
    assert list(y) == [0, 6, 12, 18, 8, 10, 12, 14]
    assert np.array_equal(z, 14 * floats())


def test_arguments_can_be_named(host, kernels):
    y = floats()
    kernels.saxpy[8](3, y=y, x=floats())
    assert np.array_equal(y, 4 * floats())


@pytest.mark.parametrize("end", ["min", "max"])
def test_integers_reach_their_limits_and_no_further(host, kernels, end):
    out = yoke.zeros(8, np.int64)
    limits = [getattr(np.iinfo(code), end) for code in INTEGERS]
    for _ in range(2):  # The second launch is the extension's.
        out.write(7)
        kernels.integers[1](*limits, out)
        assert list(out) == [*limits[:7], -1 if end == "max" else 0]
    kernels.integers[1](*[0] * 8, out)
    for index, limit in enumerate(limits):
        values = [0] * 8
        values[index] = limit + (1 if end == "max" else -1)
        with pytest.raises(OverflowError, match=f"argument {index}"):
            kernels.integers[1](*values, out)


def test_reals_are_rounded_to_the_parameter(host, kernels):
    out = yoke.zeros(2)
    for a, b in [(0.1, 0.1), (-1.0, -1.0), (np.inf, 1e300)]:
        kernels.reals[1](a, b, out)
        assert list(out) == [np.float32(a), b]
    with pytest.raises(OverflowError):
        kernels.reals[1](1e300, 0.0, out)


@pytest.mark.parametrize("dtype", ["f8", "i4", "u1", ">f4", "c8", "f2"])
def test_another_dtype_is_refused_even_behind_a_typedef(host, kernels, dtype):
    good = yoke.zeros(8, "f4")
    kernels.saxpy[1](1.0, good, good)
    with pytest.raises(TypeError, match="argument 1"):
        kernels.saxpy[1](1.0, np.zeros(8, dtype), good)
    with pytest.raises(TypeError, match=r"argument 1|byte order"):
        kernels.saxpy[1](1.0, yoke.zeros(8, dtype), good)


@pytest.mark.parametrize("key", [np.s_[::2], np.s_[::-1], np.s_[:, :2], "transposed"])
def test_an_array_with_gaps_or_another_order_is_refused(host, kernels, key):
    whole = np.zeros((4, 4), np.float32)
    with pytest.raises(ValueError, match="not contiguous"):
        kernels.saxpy[4](1, whole.T if key == "transposed" else whole[key], whole)


def test_a_read_only_array_may_be_read_but_not_written(queue, kernels):
    fixed, out = np.arange(4, dtype="i4"), np.zeros(4, "i4")
    fixed.flags.writeable = False
    kernels.copy[4](out, fixed)
    assert list(out) == [0, 1, 2, 3]
    for target in (fixed, yoke.from_dlpack(fixed)):
        with pytest.raises(ValueError, match="read-only"):
            kernels.copy[4](target, out)


def test_overlapping_arrays_stay_one_memory(queue, kernels):
    x = np.ones(6, "i4")
    kernels.running_sum[1](x[1:], x[:-1], 5)
    assert list(x) == [1, 2, 3, 4, 5, 6]


def test_vectors_and_complex_numbers(queue, kernels):
    out, pairs = np.zeros((1, 4), "f4"), np.ones(1, "c8")
    kernels.vectors[1]((1, 2, 3), 4 + 5j, out, pairs)
    assert list(out[0, :3]) == [1, 2, 3]
    assert pairs[0] == 5 + 5j
    with pytest.raises(ValueError, match="last axis must have length 4"):
        kernels.vectors[1]((1, 2, 3), (4, 5), np.zeros((4, 3), "f4"), pairs)
    with pytest.raises(TypeError, match="takes 3 numbers"):
        kernels.vectors[1]((1, 2), (4, 5), out, pairs)


def test_the_extension_repeats_vectors_structs_none_and_keywords(host, kernels, monkeypatch):
    out, pairs, one = yoke.zeros(4, "f4"), yoke.zeros(2, "f4"), yoke.zeros(1, "i4")
    particles, extra = yoke.zeros(1, PARTICLE), np.array([(1, 0.5), (2, 0.25)], PARTICLE)
    for i in range(2):
        kernels.vectors[np.int64(1)]((i, 2.5, 3), 1 + 1j * i, pairs=pairs, out=out)
        kernels.weigh[1](extra[i], particles)
        kernels.optional[1](None, one)
        monkeypatch.setattr(yoke.Kernel, "_call", None)
    monkeypatch.undo()
    assert (list(out[:3]), list(pairs), one[0]) == ([1, 2.5, 3], [2, 1], -1)
    assert particles[0]["mass"] == 3.75
    for wrong in [(1, 2), (1, 2, "3"), (1, 2, 1e300)]:
        with pytest.raises((TypeError, OverflowError), match="argument 0"):
            kernels.vectors[1](wrong, 1j, out, pairs)
    with pytest.raises(TypeError, match='did you mean "pairs"'):
        kernels.vectors[1]((1, 2, 3), 1j, out, pair=pairs)
    with yoke.record() as step:
        kernels.weigh[1](extra[0], particles)
    step.set_argument(0, "extra", extra[1])
    step.replay()
    assert particles[0]["mass"] == 6


def test_an_array_that_is_not_aligned_for_its_vectors(queue, kernels):
    whole = np.ones(24)
    for start in (0, 1):
        kernels.wide[2](whole[start : start + 16])
    assert list(whole) == [2] + [4] * 15 + [2] + [1] * 7
    with pytest.raises(ValueError, match="no multiple of 64"):
        kernels.wide[2](yoke.zeros(24)[1:17])


def test_overlapping_arrays_that_are_not_aligned_keep_every_write(queue):
    program = yoke.Program(
        "kernel void mark(global double8 *a, global double *b) { *a = 1; b[8] = 2; }"
    )
    whole = np.zeros(17)
    for start in (0, 1):
        whole[...] = 0
        part = whole[start : start + 16]
        program.mark[1](part, part)
        assert list(part) == [1] * 8 + [2] + [0] * 7


def test_structs_by_value_and_in_arrays(queue, kernels):
    class Particle(ctypes.Structure):
        _fields_ = (("tag", ctypes.c_int8), ("mass", ctypes.c_double))

    particles = np.array([(1, 0.5), (2, 1.5)], PARTICLE)
    kernels.weigh[2](particles[0].copy(), particles)
    kernels.weigh[2](Particle(10, 0.25), particles)
    assert list(particles["mass"]) == [12.25, 13.25]
    with pytest.raises(TypeError, match="align=True"):
        kernels.weigh[2](Particle(), np.zeros(4, [("tag", "i1"), ("mass", "f8")]))
    with pytest.raises(TypeError, match="takes structs"):
        kernels.weigh[2](Particle(), np.zeros(4))


def test_ranges_have_dimensions_offsets_and_groups(queue, kernels):
    out = np.full((2, 3), -1, "i4")
    kernels.place[3, 1](out, 3)
    kernels.place[yoke.Range((2, 1), offset=(1, 1))](out, 3)
    kernels.place[0, 5](out, 3)
    assert out.tolist() == [[0, 1, 2], [-1, 11, 12]]
    x = yoke.array(range(8), "i4")
    kernels.reverse_groups[yoke.Range(8, group=4)](x, yoke.Local(4, "i4"))
    assert list(x) == [3, 2, 1, 0, 7, 6, 5, 4]


def test_none_is_a_null_pointer_and_any_buffer_object_is_an_array(host, kernels):
    out = array.array("i", [0])
    kernels.optional[1](None, out)
    assert out[0] == -1


def test_a_launch_is_split_over_a_queue_of_two(kernels):
    with yoke.Queue("sim:0,1") as both:
        n = 1 << 20
        x, y = yoke.array(floats(n)), yoke.zeros(n, "f4")
        before = yoke.counters()["split_parts"]
        for _ in range(4):
            kernels.saxpy[n](1.0, yoke.reads(x, halo=0), yoke.updates(y, halo=0))
        assert np.array_equal(y, 4 * floats(n))
        assert yoke.counters()["split_parts"] > before
        event = kernels.saxpy[n].submit(1.0, x, y, device=both.devices[1], timed=True)
        assert event.duration > 0
        assert event.done
        assert event.device.id == "sim:1"


def test_a_buffers_home_draws_what_writes_it(kernels):
    with yoke.Queue("sim:0,1") as both:
        x = yoke.zeros(8, "f4")
        for device in [*both.devices, *both.devices]:
            x.set_home(device)
            event = kernels.saxpy[8].submit(1.0, x, x)
            event.wait()
            assert event.device is device


def test_a_kernel_follows_the_current_queue_unless_it_is_bound(host, kernels):
    x, other = yoke.zeros(8, "f4"), yoke.Queue("sim:1")
    bound = kernels.saxpy.on(other)
    before = yoke.counters(other.devices[0])["launches"]
    for _ in range(2):
        kernels.saxpy[8](1.0, x, x)
        bound[8](1.0, x, x)
        with other:
            kernels.saxpy[8](1.0, x, x)
    assert yoke.counters(other.devices[0])["launches"] - before == 4


def test_a_recording_replays_and_changes(queue, kernels):
    old, new = yoke.array([1, 1], "f4"), yoke.zeros(2, "f4")
    kernels.saxpy[2](0.0, old, new)
    with yoke.record() as step:
        new.write(0)
        kernels.saxpy[2](2.0, old, new)
    assert list(new) == [0, 0]
    step.replay()
    step.swap(old, new)
    step.set_argument(0, "a", 5)
    step.set_range(0, 1)
    step.replay(times=2)
    assert (list(new), list(old)) == ([2, 2], [10, 0])


@pytest.mark.parametrize("rows", [False, True])
def test_a_swap_takes_views_fills_and_copies_along(queue, kernels, rows):
    def run(recorded):
        fields = yoke.zeros((2, 8), "f4") if rows else [yoke.zeros(8, "f4") for _ in range(2)]
        last = yoke.zeros(2, "f4")

        def advance(old, new):
            old[0] = 1
            kernels.saxpy[7](2.0, old[:-1], new[1:])
            kernels.saxpy[8](1.0, old, new)
            last[...] = new[2:4]

        with yoke.record() as step:
            advance(fields[0], fields[1])
        for turn in range(4):
            if recorded:
                step.replay()
                step.swap(fields[0], fields[1])
            else:
                advance(fields[turn % 2], fields[1 - turn % 2])
        return [list(fields[0]), list(fields[1]), list(last)]

    assert run(recorded=True) == run(recorded=False)


def test_a_swap_that_cannot_follow_a_command_is_refused(host, kernels):
    both, total = yoke.array([[1, 2], [3, 4]], "f4"), yoke.zeros(1, "f4")
    with yoke.record() as step:
        yoke.sum(both[0], out=total)
    with pytest.raises(ValueError, match="a part of a larger buffer"):
        step.swap(both[0], both[1])
    with pytest.raises(ValueError, match="overlap"):
        step.swap(both, both[1])
    other = yoke.array([[5, 6], [7, 8]], "f4")
    step.swap(both, other)
    step.replay()
    assert total.item() == 11


def test_a_swap_reaches_the_views_of_a_recorded_replay(host, kernels):
    x, y = yoke.array([1, 1], "f4"), yoke.zeros(2, "f4")
    with yoke.record() as inner:
        kernels.saxpy[1](2.0, x[1:], y[1:])
    with yoke.record() as outer:
        inner.replay()
    outer.replay()
    outer.swap(x, y)
    outer.replay()
    assert (list(x), list(y)) == ([1, 5], [0, 2])


def test_a_replay_repeats_all_that_its_block_did(queue, kernels):
    other = yoke.Queue("host")
    x, y, total = (yoke.array(np.ones(n, "f4"), queue=other) for n in (4, 4, 1))
    with yoke.record() as step:
        x[...] = 1
        spare = yoke.zeros(4, "f4")
        kernels.saxpy[4](2.0, x, spare)
        kernels.saxpy[4](1.0, spare, x)
        y[...] = x
        yoke.sum(y, out=total)
        with pytest.raises(yoke.StateError, match="cannot be recorded"):
            total.item()
    assert total.item() == 1
    step.replay(times=3)
    assert total.item() == 12


def test_a_block_that_fails_ends_its_recording(host, kernels):
    with pytest.raises(yoke.StateError, match="cannot be recorded"), yoke.record() as step:
        kernels.saxpy[8](1, floats(), floats())
    with pytest.raises(yoke.StateError, match="not complete"):
        step.replay()
    assert yoke.array([3]).item() == 3


def test_programs_take_options_and_survive_pickle_and_bundles(host, tmp_path):
    program = yoke.Program(
        '#include "two.h"\nkernel void build(global int *x) { *x = N * TWO * ON; }',
        defines={"N": 21, "ON": True},
        headers={"two.h": "#define TWO 2"},
    )
    assert list(program) == ["build"]
    assert "writes" in program["build"].explain()
    assert program["build"].info().max_group_size > 0
    assert str(program["build"].parameters) == "[int *x]"
    yoke.save_bundle(tmp_path / "bundle", program)
    yoke.add_bundle(tmp_path / "bundle")
    restored = pickle.loads(pickle.dumps(program))
    out = np.zeros(1, "i4")
    restored["build"][1](out)
    assert out[0] == 42
    assert restored.build().origin == "from_bundle"
