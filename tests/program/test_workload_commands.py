"""The commands around `run`, on a scenario's own workload. Times are counted; see fake_vulkan.cpp."""

import json
import shutil

import numpy as np

from support import MARK, PROGRAM, STEADY, compare, edit, header, pyrobench, rows, summary
from workloads import SCALE, X, run_scale, scale

TWO_DISPATCHES = {"workload.expect": None, "measure.rounds": 3, "workload.dispatches": [
    {"name": name, "source": source, "threads": "N", "bind": {"X": "x", "Y": "y"}, "values": {"a": 2, "n": "N"}}
    for name, source in (("first", "scale.comp"), ("second", "other.comp"))]}


def test_the_nightly_names_the_dispatch_that_slowed_down(tmp_path):
    scenario = scale(tmp_path, **TWO_DISPATCHES)
    (tmp_path / "other.comp").write_text(SCALE)
    nights = [tmp_path / f"night{i}" for i in range(3)]
    pyrobench("nightly", "--accept", tmp_path / "store", nights[0], scenario, env=STEADY)
    pyrobench("nightly", tmp_path / "store", nights[1], scenario, env=STEADY)
    edit(tmp_path / "other.comp", "void main() {", MARK)
    pyrobench("nightly", tmp_path / "store", nights[2], scenario, env=STEADY, code=1)

    # What the runs need has been kept.
    for name in ("scale.comp", "other.comp", "x.npy"):
        (tmp_path / name).unlink()
    verdict = compare(nights[0], nights[2], code=1)
    assert verdict["cases"][0]["blamed_pass"] == "second" and "these kernels changed: second" in verdict["notices"]
    pyrobench("report", *nights, "--out", tmp_path / "trend.html")
    assert len(pyrobench("history", *nights, "--csv").stdout.splitlines()) == 4
    assert [event["name"] for event in json.loads((nights[0] / "trace.json").read_text())["traceEvents"]][2:5] == ["frame 1", "first", "second"]
    assert json.loads((nights[0] / "benchmark.json").read_text())["benchmarks"][0]["name"] == "s/default"


def test_shards_merge_and_a_run_resumes_with_its_own_inputs(tmp_path):
    members = {"matrix": {"GROUP": [16, 32]}, "capture": {"fields": True}}
    shards = [run_scale(tmp_path / str(i), "--shard", f"{i}/2", env=STEADY, **members) for i in (1, 2)]
    pyrobench("merge", *shards, "--out", tmp_path / "all")
    assert round(float(summary(tmp_path / "all")["GROUP32"]["speedup"])) == 2
    assert np.allclose(np.load(tmp_path / "all/fields/GROUP32/y.npy"), 1 + 2 * X)

    pyrobench("run", "--resume", "--out", shards[0], "--rounds", 2, env=STEADY, cwd="/")
    assert rows(shards[0] / "summary.csv")[0]["rounds"] == "2" and header(shards[0])["input_hashes"].keys() == {"x.npy", "y.npy"}
    np.save(tmp_path / "1/x.npy", -X)
    assert "the contents of x.npy" in pyrobench("run", "--resume", "--out", shards[0], "--rounds", 3, env=STEADY, code=2).stderr

    (shards[1] / "fields/mine.npy").write_text("kept")
    pyrobench("run", tmp_path / "2/s.json", "--out", shards[1], "--force", "--set", "GROUP=8", "--set", "capture.fields=false")
    assert [path.name for path in (shards[1] / "fields").iterdir()] == ["mine.npy"]


def test_ab_takes_a_shader_whose_names_look_like_paths(tmp_path):
    scenario = scale(tmp_path, SCALE.replace("buffer X", "buffer source"), **{"workload.dispatches.0.bind": {"source": "x", "Y": "y"}})
    pyrobench("ab", PROGRAM, scenario, "--rounds", 1, "--out", tmp_path / "deep/ab")
    assert [summary(tmp_path / "deep/ab" / side)["default"]["check"] for side in ("old", "new")] == ["pass", "pass"]


def test_tune_confirms_the_fastest_variant_that_is_right(tmp_path):
    source = SCALE.replace("if (i < n)", "if (i < n && GROUP < 128)")
    scenario = scale(tmp_path, source, matrix={"GROUP": [8, 16, 64, 128, 4096]}, **{"workload.parameters.TWICE": "2 * GROUP"})
    out = tmp_path / "tuned"
    assert "Tried 5 of 5" in pyrobench("tune", scenario, "--out", out, env=STEADY).stdout
    assert "\n\n#define GROUP 64\n#define TWICE 128\n\n" in (out / "tuning.h").read_text()
    trials = rows(out / "trials.csv")
    assert [row["status"] for row in trials[:5]] == ["ok", "ok", "ok", "wrong", "skipped"] and len(trials) == 5 + 3 * 3
    pyrobench("tune", scenario, "--out", out, "--resume", env=STEADY)
    assert rows(out / "trials.csv") == trials
    pyrobench("run", out / "scenario.json", "--out", tmp_path / "run", env=STEADY)
    assert {name: row["check"] for name, row in summary(tmp_path / "run").items()} == {"GROUP8": "pass", "GROUP64": "pass"}

    shutil.rmtree(out)
    assert "none runs and passes its check" in pyrobench("tune", scenario, "--set", "GROUP=64", "--set", "workload.dispatches.0.values.a=3", "--out", out, code=1).stderr
    assert not (out / "tuning.h").exists()
    assert "the budget ended the search" in pyrobench("tune", scenario, "--budget", 0.1, "--out", out, "--force", code=1).stderr
