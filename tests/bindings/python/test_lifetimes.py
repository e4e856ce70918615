"""Threads, signals, the collector and the process's end."""

import gc
import itertools
import random
import signal
import sys
import threading

import numpy as np
import pytest

import yoke


@pytest.fixture
def flag(host):
    """The array of `spin`, which is ended whatever the test does."""
    array = np.zeros(2, "i4")
    yield array
    array[0] = 1


def test_objects_end_in_any_order_with_work_in_flight(kernels):
    saved = kernels.to_bytes()
    for seed in range(12):
        queue = yoke.Queue(["host", "sim:0"][seed % 2])
        program = yoke.Program.from_bytes(saved, queue=queue)
        result = np.zeros(1000, "f4")
        x, y = yoke.array(np.ones(1000, "f4"), queue=queue), yoke.from_dlpack(result, queue=queue)
        with yoke.record(queue) as step:
            program.saxpy[1000](1.0, x, y)
        things = [queue, program, program.saxpy[5], x, y, y[1:], step, np.from_dlpack(x)]
        things += [program.saxpy[1000].submit(1.0, x, y), x.__dlpack__()]
        step.replay(3)
        del queue, program, x, y, step
        random.Random(seed).shuffle(things)
        if seed % 3 == 0:
            things.append(things)
        else:
            while things:
                things.pop()
        del things
        gc.collect(1)
        if seed % 3 == 0:
            gc.collect()
        assert list(result[[0, -1]]) == [4, 4]


def test_other_threads_run_during_a_wait(kernels, flag):
    def end_the_kernel():
        while not flag[1]:
            pass
        flag[0] = 1

    thread = threading.Thread(target=end_the_kernel)
    thread.start()
    kernels.spin[1](flag)
    thread.join()
    assert list(flag) == [1, 1]


def test_threads_share_a_kernel_and_keep_their_own_queues(kernels):
    results = {}

    def work(selector, a):
        with yoke.Queue(selector):
            x, y = yoke.array([1], "f4"), yoke.zeros(1, "f4")
            for _ in range(200):
                kernels.saxpy[1](a, x, y)
            results[a] = y.item()

    jobs = [("host", 1), ("sim:0", 2.0), ("host", np.float32(3))]
    threads = [threading.Thread(target=work, args=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {1: 200, 2: 400, 3: 600}


def test_a_wait_can_time_out(host, kernels, flag):
    buffer = yoke.from_dlpack(flag)
    try:
        event = kernels.spin[1].submit(buffer)
        for waited in (event, host):
            with pytest.raises(TimeoutError, match=r"after 0.06 s"):
                waited.wait(0.06)
        assert not event.done
    finally:
        flag[0] = 1
    host.wait()
    assert event.done


@pytest.mark.parametrize("how", ["wait", "read", "reduce", "array", "export"])
def test_ctrl_c_ends_every_kind_of_wait(host, kernels, flag, how):
    buffer = yoke.from_dlpack(flag)
    yoke.sum(buffer)
    waits = {
        "wait": host.wait,
        "read": buffer.numpy,
        "reduce": lambda: yoke.sum(buffer),
        "array": lambda: kernels.spin[1](flag),
        "export": buffer.__dlpack__,
    }
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        kernels.spin[1](buffer)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        with pytest.raises(KeyboardInterrupt):
            waits[how]()
    finally:
        flag[0] = 1
        signal.signal(signal.SIGALRM, before)
    assert buffer[0] == 1


def test_ctrl_c_is_heard_wherever_it_falls_in_a_launch_with_an_array(host, kernels):
    """It is raised at each line in turn, while the kernel cannot end."""
    flag = np.array([1, 0], "i4")
    kernels.spin[1](flag)
    reached_the_wait = False
    for lines in itertools.count(step=3):
        flag = np.zeros(2, "i4")

        def trace(frame, event, argument):
            nonlocal lines, reached_the_wait
            lines -= event == "line" and "yoke" in frame.f_globals["__name__"]
            if lines < 0:
                reached_the_wait = frame.f_code.co_name == "wait_for"
                raise KeyboardInterrupt
            return trace

        with pytest.raises(KeyboardInterrupt):
            sys.settrace(trace)
            kernels.spin[1](flag)
        flag[0] = 1
        host.wait()
        if reached_the_wait:
            break


def test_ctrl_c_ends_the_process_though_a_kernel_never_ends(script):
    done = script(
        """
        import os, signal, threading
        flag = np.zeros(2, "i4")
        def interrupt():
            while not flag[1]:
                pass
            os.kill(os.getpid(), signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt).start()
        kernels.spin[1](flag)
        """
    )
    assert done.returncode == -signal.SIGINT
    assert done.stderr.endswith("KeyboardInterrupt\n")


def test_ctrl_c_ends_a_loop_that_is_far_ahead_of_the_device(script):
    done = script(
        """
        import signal
        flag = yoke.zeros(2, "i4")
        kernels.spin[1](flag)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        while True:
            kernels.spin[1](flag)
        """
    )
    assert done.returncode == -signal.SIGINT


def test_the_exit_closes_the_runtime_after_all_python_code(script):
    done = script(
        """
        import atexit, os
        x = yoke.array([1], "f4")
        seen = np.from_dlpack(x)
        kernels.saxpy[1](1.0, x, x)
        if os.fork() == 0:
            try:
                x.numpy()
            except yoke.StateError as error:
                raise SystemExit("spawn" not in str(error))
        assert os.wait()[1] == 0
        class Late:
            def __del__(self, x=x):
                print(x.item())
        late = Late()
        """,
        YOKE_PROFILE="1",
    )
    assert (done.returncode, done.stdout) == (0, "2.0\n"), done.stderr
    assert "saxpy" in done.stderr


def test_the_exit_leaves_a_daemon_thread_that_is_inside_yoke(script):
    done = script(
        """
        import threading
        flag = np.zeros(2, "i4")
        threading.Thread(target=kernels.spin[1], args=[flag], daemon=True).start()
        while not flag[1]:
            pass
        """
    )
    assert (done.returncode, done.stderr) == (0, "")
