"""PyOpenCL's arrays, reductions, scans, sorts and random numbers, each against NumPy."""

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array as arrays
import pyopencl.clmath
import pyopencl.clrandom
import pyopencl.scan

(platform,) = cl.get_platforms()
assert platform.name == "Yoke"
context = cl.Context(platform.get_devices()[:1])
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
generator = np.random.default_rng(1)

reals = generator.random(100_003)
on_device = arrays.to_device(queue, reals)
np.testing.assert_allclose(
    (2 * on_device + cl.clmath.sin(on_device)).get(), 2 * reals + np.sin(reals)
)
np.testing.assert_allclose(arrays.dot(on_device, on_device).get(), reals @ reals)
np.testing.assert_allclose((on_device[77:] * (1 + 2j)).get(), reals[77:] * (1 + 2j))
assert arrays.max(on_device).get() == reals.max()

numbers = generator.integers(0, 1000, 50_001, dtype=np.int32)
scanned = arrays.to_device(queue, numbers)
cl.scan.InclusiveScanKernel(context, np.int32, "a+b", "0")(scanned)
np.testing.assert_array_equal(scanned.get(), numbers.cumsum())

sort = cl.algorithm.RadixSort(context, "int *a", key_expr="a[i]", sort_arg_names=["a"])
(ordered,), event = sort(arrays.to_device(queue, numbers), key_bits=10)
np.testing.assert_array_equal(ordered.get(), np.sort(numbers))
assert event.profile.end >= event.profile.start > 0

uniform = cl.clrandom.PhiloxGenerator(context, seed=1).uniform(queue, 100_000, np.float32)
assert abs(uniform.map_to_host().mean() - 0.5) < 0.01
