import json
import os
import pickle
import threading

import pytest

import yoke


def test_devices_have_ids_and_properties():
    big, _, small = yoke.devices("sim:0-2")
    assert (small.id, small.name, small.global_mem_size) == ("sim:2", "Small", 8 << 20)
    assert small.is_gpu is True
    assert small.uuid is None
    assert len(small.max_work_item_sizes) == 3
    assert small["opencl.global_mem_size"] == small.to_dict()["global_mem_size"]
    assert "warp_size" in dir(small)
    assert big is yoke.device("sim:0") is pickle.loads(pickle.dumps(big))
    assert [d.id for d in yoke.devices("sim:*[global_mem_size<1GiB]")] == ["sim:2"]
    yoke.trim()
    assert 0 < small.free_memory() <= 8 << 20


def test_tables_show_in_a_terminal_and_escape_their_html():
    table = yoke.devices("sim:0,2")
    assert [line.split()[0] for line in repr(table).splitlines()] == ["id", "sim:0", "sim:2"]
    assert table.rows()[1]["name"] == "Small"
    for shown in (table, table[0], table[0].properties, yoke.Queue(table)):
        assert "Big &lt;b&gt;</td>" in shown._repr_html_()


def test_targets_are_set_compared_saved_and_asked(tmp_path):
    target = yoke.Target(name="Next", type="gpu", bits=64, sub_group_sizes=[32, 64], fp64=False)
    target.local_mem_size = 2**64 - 1
    target.add_library("mine", ["f"])
    target.set_null_values({"int32": 5})
    (tmp_path / "target.json").write_text(target.to_json())
    assert pickle.loads(pickle.dumps(target)) == target
    loaded = yoke.Target(tmp_path / "target.json")
    assert (loaded.local_mem_size, loaded.sub_group_sizes) == (2**64 - 1, [32, 64])
    assert (loaded.fp64, loaded.null_values) == (False, {"int32": 5})
    assert (loaded.sizeof("float3"), loaded.supports("f"), loaded.is_any("gpu")) == (16, True, True)
    target.name = None
    assert target.name is None
    target.update(yoke.device("sim:2"))
    assert "Small" in str(target)
    for name, value in [("bits", -1), ("bits", 1.5), ("fp64", "no"), ("type", "gup")]:
        with pytest.raises((TypeError, ValueError)):
            target[name] = value


def test_the_current_target_nests_and_belongs_to_its_thread():
    seen = []

    def look():
        with pytest.raises(yoke.StateError):
            yoke.Target.current()
        seen.append(None)

    with yoke.Target("host") as outer:
        with pytest.raises(KeyError), yoke.Target(name="inner"):
            raise KeyError(yoke.Target.current().name)
        assert yoke.Target.current() is outer
        thread = threading.Thread(target=look)
        thread.start()
        thread.join()
    look()
    assert len(seen) == 2


def test_a_rank_is_bound_by_its_launchers_variables(script):
    done = script(
        """
        binding = yoke.bind(selector="sim:0,1")
        print(binding.local_rank, binding.local_size, *binding.devices, binding.source)
        """,
        YOKE_SIM=os.path.dirname(__file__) + "/devices.json",
        YOKE_LOCAL_RANK="1",
        YOKE_LOCAL_SIZE="2",
    )
    assert done.stdout == "1 2 <yoke.Device sim:1: Big <b>> YOKE_LOCAL_RANK\n", done.stderr


def test_benchmark_results_are_plain_data(tmp_path):
    report = yoke.bench("host", only=["launch_rate"], repeats=3, sample_time=1, max_time=0)
    (row,) = json.loads(json.dumps(report))["results"]
    assert (row["device"], row["benchmark"], row["status"]) == ("host:0", "launch_rate", "ok")
    assert "launch_rate" in report._repr_html_()
    report.save(tmp_path / "run.json")
    assert yoke.load_bench(tmp_path / "run.json").results == report.results
    with pytest.raises(yoke.Error, match="missing"):
        yoke.load_bench(tmp_path / "missing.json")
