"""What a target says of the kernel language is what the compiler does."""

import contextlib
import functools
import os
import pickle
import re
import subprocess

import numpy as np
import pytest

import yoke

BUILD = os.environ["YOKE_BUILD_DIR"]
TYPES = """
    bool, char, signed char, unsigned char, short, unsigned short int, int, signed, unsigned, long,
    long unsigned int, long long, unsigned long long int, half, float, double, long double, uchar16,
    half3, float3, ulong2, double16, size_t, ptrdiff_t, uintptr_t, const volatile int,
    global float *, constant char *const, local int **, global struct node *, global void*,
    float4[3], short[2][5], event_t, atomic_int, atomic_flag, atomic_double, atomic_size_t,
    memory_order, cl_mem_fence_flags"""
NO_TYPES = ["", "void", "float5", "uint1", "int02", "bool2", "unsigned float", "short long"]
NO_TYPES += ["long long long", "int int", "int[0]", "int[2", "*", "int32_t", "float * int"]
SHAPES = """
    float area(float side) { return side * side; }
    float volume(float side) { return area(side) * side; }"""
CUBES = "kernel void cubes(global float *x) { x[get_global_id(0)] = volume(x[get_global_id(0)]); }"


@pytest.fixture(params=["host", "opencl:0", "vulkan:0", "cuda:0", "hip:0", "level_zero:0"])
def device(request):
    try:
        return yoke.device(request.param)
    except yoke.NotFoundError:
        pytest.skip(f"there is no {request.param}")


def run_once(device, source, data):
    with yoke.Queue(device.id):
        program = yoke.Program(source, devices=device.id)
        result = data.copy()
        program[next(iter(program))][len(data)](result)
        return result


def test_a_device_names_the_llvm_and_the_layout_that_build_for_it(device):
    version = subprocess.check_output([f"{BUILD}/compiler/yoke-cc", "--version"], text=True)
    assert "LLVM {}.{}.{}".format(*device.llvm_version) in version
    assert device.has_libdevice == (device.backend == "cuda")
    command = [os.environ["CLANG"], "-cc1", "-triple", device.triple, "-emit-llvm", "-o", "-", "-"]
    module = subprocess.check_output(command, input="", text=True)
    assert f'target triple = "{device.triple}"' in module
    assert device.backend == "cuda" or f'"{device.datalayout}"' in module


@pytest.mark.parametrize("name", ["cuda:sm_90", "hip:gfx90a", "level_zero:pvc"])
def test_an_architecture_is_complete_without_its_device(name):
    try:
        target = yoke.Target(name)
    except yoke.Error as error:
        assert "made without" in str(error)
        pytest.skip(str(error))
    assert target.triple.startswith(target.arch) and target.datalayout.startswith("e-")
    assert target.llvm_version[0] >= 16 and target.fp16
    assert target.has_libdevice == name.startswith("cuda")


def test_sizes_are_those_that_a_kernel_sees():
    host = yoke.device("host")
    names = [name.strip() for name in TYPES.split(",")]
    body = "".join(f"x[{i}] = sizeof({name});" for i, name in enumerate(names))
    source = (
        f"struct node; kernel void k(global int *x) {{ if (get_global_id(0) == 0) {{{body}}} }}"
    )
    seen = run_once(host, source, np.zeros(len(names), np.int32))
    assert {name: host.sizeof(name) for name in names} == dict(zip(names, seen, strict=True))
    for name in NO_TYPES:
        with pytest.raises(yoke.NotFoundError):
            host.sizeof(name)


def test_fp16_means_that_kernels_compute_in_half(device):
    source = """kernel void k(global half *x) {
        half h = x[get_global_id(0)];
        x[get_global_id(0)] = sqrt(h * h) + (half)1;
    }"""
    data = np.array([0.5, 3, 200, 1e-3], np.float16)
    assert device.fp16
    assert run_once(device, source, data) == pytest.approx(np.sqrt(data * data) + 1, rel=1e-3)


@functools.cache
def calls():
    """A call of each function that Clang's header declares, with every extension switched on."""
    command = [os.environ["CLANG"], "-cc1", "-triple", "spir64", "-x", "cl", "-cl-std=CL3.0"]
    command += ["-finclude-default-header", "-ast-dump", "-"]
    dump = subprocess.check_output(command, input="", text=True)
    found = {}
    for name, result, types in re.findall(r"-FunctionDecl .* (\w+) '(.*?)\((.*)\)'", dump):
        types = [] if types == "void" else types.split(", ")
        if name == "printf" or (name in found and not re.search("double|atomic_half", found[name])):
            continue
        pointers = [kind.replace("__generic", "__global") for kind in types]
        values = [
            "x" if "*" in kind else f"*(__global {kind.replace('__private', '')} *)x"
            for kind in pointers
        ]
        for i, kind in enumerate(pointers):
            if "event_t" in kind:
                values[i] = "&event" if "*" in kind else "event"
            elif "*" in kind:
                space = re.search("__(global|local|constant|private)", kind)[1]
                values[i] = f"({kind.removesuffix('__private')}){space}_bytes"
        call = f"{name}({', '.join(values)})"
        if not re.match("void|event_t", result):
            call = f"*(volatile __global {result} *)x = {call}"
        found[name] = call
    assert len(found) > 1000
    return found


def refused(target, groups):
    """The groups of functions of which a kernel that calls them all does not compile."""
    source = "".join(
        f"""kernel void k{number}(global long16 *x, local long16 *local_bytes,
            constant long16 *constant_bytes) {{
            global long16 *global_bytes = x; long16 private_bytes[1] = {{*x}}; event_t event = 0;
            {"; ".join(calls()[name] for name in group)};
        }}"""
        for number, group in enumerate(groups)
    )
    program = yoke.Program(source, options="-cl-std=CL3.0", deferred=True)
    return [groups[int(name[1:])] for name in program.build(target).refusals]


@pytest.mark.parametrize("lacking", [(), ("fp64", "sub_groups")])
def test_every_built_in_that_is_supported_compiles(lacking):
    target = yoke.Target("host", **dict.fromkeys(lacking, False))
    names = [name for name in calls() if target.supports(name)]
    assert len(names) > 800
    assert not refused(target, [names[i : i + 150] for i in range(0, len(names), 150)])


def test_no_other_built_in_compiles():
    whole = yoke.Target("host")
    poor = yoke.Target("host", fp64=False, sub_groups=False)
    lost = [[name] for name in calls() if whole.supports(name) and not poor.supports(name)]
    assert len(lost) > 50 and refused(poor, lost) == lost
    # Each needs a build of its own, so of functions that differ only in their ends, one is tried.
    for name in {name[:22]: name for name in calls() if not whole.supports(name)}.values():
        with contextlib.suppress(yoke.BuildError):
            assert refused(whole, [[name]]), name


def test_kernels_call_the_libraries_of_the_current_target(device, tmp_path):
    target = yoke.Target(device)
    (tmp_path / "shapes.cl").write_bytes(b"\xef\xbb\xbf" + SHAPES.replace("\n", "\r\n").encode())
    target.add_library(str(tmp_path / "shapes.cl"), ["area", "volume"])
    (tmp_path / "shapes.cl").unlink()
    assert target.supports("volume") and not device.supports("volume")
    with yoke.Target.from_json(target.to_json()):
        assert list(run_once(device, CUBES, np.array([2, 3], np.float32))) == [8, 27]
    with pytest.raises(yoke.BuildError, match="volume"):
        yoke.Program(CUBES, devices="host")


def test_a_changed_library_is_never_taken_from_the_cache():
    host = yoke.device("host")
    target = yoke.Target()
    for factor in (2, 5):
        target.add_library("mine", ["volume"], f"float volume(float x) {{ return x * {factor}; }}")
        with target:
            assert list(run_once(host, CUBES, np.ones(1, np.float32))) == [factor]


def test_a_library_goes_with_a_saved_program_and_stays_out_of_algorithms():
    target = yoke.Target()
    target.add_library("shapes", ["volume"], SHAPES)
    with target:
        program = pickle.loads(pickle.dumps(yoke.Program(CUBES, deferred=True)))
    assert program.build("host").kernels == ["cubes"]
    target.add_library("broken", [], "#error it is included")
    with target, yoke.Queue("host"):
        assert yoke.sum(yoke.array(np.ones(5, np.uint64))) == 5


def test_a_build_for_a_target_has_that_targets_libraries():
    target = yoke.Target("host")
    target.add_library("shapes", ["volume"], SHAPES)
    target.add_library("more", ["twice"], "\nfloat twice(float x) { return 2 * volume(x) }")
    program = yoke.Program("\n\n" + CUBES.replace("volume", "twice"), name="k.cl", deferred=True)
    with pytest.raises(yoke.BuildError, match="more:2:"):
        program.build(target)
    target.add_library("more", ["thrice"], "float thrice(float x) { return 3 * volume(x); }")
    assert not target.supports("twice")
    with pytest.raises(yoke.BuildError, match=r"k\.cl:3:.*twice"):
        program.build(target)
    target.add_library("more", ["twice"], "float twice(float x) { return 2 * volume(x); }")
    assert program.build(target).kernels == ["cubes"]
    with target:
        made_inside = yoke.Program("\n\n" + CUBES.replace("volume", "twice"), deferred=True)
    assert made_inside.build("host").origin == "from_cache"


def test_a_library_that_cannot_be_meant_is_refused():
    target = yoke.Target()
    with pytest.raises(ValueError, match="does not mention volme"):
        target.add_library("shapes", ["volme"], SHAPES)
    with pytest.raises(yoke.Error, match=r"missing\.cl"):
        target.add_library("missing.cl", ["f"])
    assert target == yoke.Target()
