"""The likeliest mistakes of a newcomer: each message says what is wrong, and what to do."""

import numpy as np
import pytest

import yoke

# The mistake, its exception, what is wrong and what to do.
MISTAKES = [
    ("k.saxyp", AttributeError, 'no kernel "saxyp"', 'did you mean "saxpy"?'),
    ("k['saxyp']", yoke.NotFoundError, 'no kernel "saxyp"', 'did you mean "saxpy"?'),
    ("yoke.device('host').memory", AttributeError, "no property", '"global_mem_size"?'),
    ("yoke.Target(fp46=True)", yoke.NotFoundError, "no property", 'did you mean "fp64"?'),
    ("yoke.devices('gup')", yoke.ArgumentError, "column 1", 'did you mean "gpu"?'),
    ("yoke.Queue(0)", TypeError, "takes a selector", '"gpu"'),
    ("yoke.Buffer(8)", TypeError, "make a buffer", "yoke.zeros"),
    ("yoke.Program('heat.cl')", ValueError, "source text", 'Program.from_file("heat.cl")'),
    ("yoke.Program('', math='fats')", ValueError, "no math mode", 'did you mean "fast"?'),
    ("yoke.Program('kernel void f(float *x) {}')", yoke.BuildError, ":1:", "global float *x"),
    ("k.saxpy(2, x, x)", TypeError, "number of work-items", "saxpy[n](...)"),
    ("k.saxpy[8 / 2]", TypeError, "not float", "use int() or //"),
    ("k.saxpy[(2, 2), (8, 8)]", TypeError, "not a grid and a block", "yoke.Range"),
    ("k.saxpy[8](2, x, x, group=4)", TypeError, 'no parameter "group"', "yoke.Range"),
    ("k.saxpy[8](x, x)", TypeError, "3 arguments, but was given 2", "saxpy(real a, real *x"),
    ("k.saxpy[8](x, x, 2)", TypeError, "takes a number", "out of order?"),
    ("k.saxpy[8](2, np.ones(8), x)", TypeError, "was given float64", "dtype=np.float32"),
    ("k.saxpy[8](2, [1.0] * 8, x)", TypeError, "not list", "yoke.array"),
    ("k.saxpy[4](2, x[::2], x)", ValueError, "not contiguous", "np.ascontiguousarray"),
    ("k.saxpy[9](2, x, x)", yoke.ArgumentError, "outside the buffer's 8 items", "check the range"),
    ("k.place[1](x.view('i4'), 8 / 2)", TypeError, "an integer, not 4.0", "use int() or //"),
    ("k.reverse_groups[8](x.view('i4'), 32)", TypeError, "local memory", "yoke.Local"),
    ("k.saxpy[8].submit(2, x, x).duration", yoke.StateError, "not timed", "timed=True"),
    ("yoke.array(x) + 1", TypeError, "no arithmetic", ".numpy()"),
    ("yoke.array(x) == 1", TypeError, "no arithmetic", ".numpy()"),
    ("yoke.array(x).get()", AttributeError, 'no attribute "get"', ".numpy()"),
    ("yoke.configure(check=True)", yoke.StateError, "in use already", "before anything else"),
]


@pytest.mark.parametrize(
    ("code", "kind", "wrong", "remedy"), MISTAKES, ids=[m[0] for m in MISTAKES]
)
def test_the_message_of(host, kernels, code, kind, wrong, remedy):
    kernels.build()
    with pytest.raises(kind) as raised:
        eval(code, {"np": np, "yoke": yoke, "k": kernels, "x": np.ones(8, "f4")})
    assert wrong in str(raised.value)
    assert remedy in str(raised.value)
