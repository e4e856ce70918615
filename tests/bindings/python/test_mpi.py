"""Binding with mpi4py, and a queue over three ranks."""

import importlib.util
import os

import pytest

DEVICES = os.path.dirname(__file__) + "/devices.json"


@pytest.fixture
def ranks(script):
    if not os.environ.get("MPIRUN") or not importlib.util.find_spec("mpi4py"):
        pytest.skip("MPI or mpi4py is not installed")

    def run(text):
        start = "\n        from mpi4py import MPI\n        world = MPI.COMM_WORLD"
        done = script(start + text, [os.environ["MPIRUN"], "-n", "3"], YOKE_SIM=DEVICES)
        assert done.returncode == 0, done.stderr
        assert "yoke:" not in done.stderr
        return done.stdout

    return run


def test_ranks_get_their_own_devices_or_all_fail(ranks):
    output = ranks(
        """
        def outcome(selector):
            try:
                return yoke.bind(world, selector=selector).devices[0].id
            except yoke.Error as error:
                return str(error)[:13]
        found = [world.gather(outcome(s)) for s in ("gup" if world.rank == 1 else "sim:*", "sim:*")]
        if world.rank == 0:
            print(found[0], sorted(found[1]))
        """
    )
    assert output == (
        "['rank 1 failed', 'the selector ', 'rank 1 failed'] ['sim:0', 'sim:1', 'sim:2']\n"
    )


def test_a_job_computes_as_one_device_would(ranks, tmp_path):
    output = ranks(
        f"""
        import gc
        job = yoke.use(yoke.JobQueue(world, "host"))
        n = 30000
        rows = job.share(n)
        x, y = yoke.zeros(n, "f4"), yoke.array(np.ones(n, "f4"))
        x.write_share(rows.start, np.arange(n, dtype="f4")[rows])
        for step in range(20):
            spare = [yoke.zeros(n, "f4")]
            kernels.saxpy[n](1.0, x, spare[0])
            kernels.saxpy[n](1.0, spare[0], y)
            if step % 3 == job.rank:  # The ranks' collectors need not agree.
                spare.append(spare)
            if job.rank == 1:
                gc.collect(0)
        expected = 1 + 20 * np.arange(n, dtype="f4")
        assert np.array_equal(y.read_share(rows), expected[rows])
        assert np.array_equal(y, expected) and yoke.max(y) == expected[-1]
        assert yoke.counters()["items"] < 25 * n
        job.save("{tmp_path}/state", y)
        job.load("{tmp_path}/state", x)
        assert np.array_equal(x, expected)
        plain = np.zeros(n, "f4")
        kernels.saxpy[n](2.0, x, plain)
        assert np.array_equal(plain, 2 * expected)
        seen = np.from_dlpack(y)
        kernels.saxpy[n](1.0, x, y)
        job.wait()
        assert np.array_equal(seen, 2 * expected)
        found = world.gather((job.rank, job.rank_count, rows.start, rows.stop))
        if job.rank == 0:
            print(found)
        """
    )
    assert output == "[(0, 3, 0, 10000), (1, 3, 10000, 20000), (2, 3, 20000, 30000)]\n"


def test_the_addresses_of_the_ranks_arrays_may_differ(ranks):
    ranks(
        """
        job = yoke.use(yoke.JobQueue(world, "host"))
        x, y = np.ones((2, 1000), "f4")[:: 1 if job.rank else -1]
        kernels.saxpy[1000](2.0, x, y)
        assert (y == 3).all() and yoke.dot(x, y) == 3000
        whole = np.ones(1000)
        first = -whole.ctypes.data % 64 // 8 + 2 * job.rank
        wide = whole[first : first + 800]
        kernels.wide[100](wide)
        assert (wide == 2).all()
        """
    )
