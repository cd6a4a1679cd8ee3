"""Sparse storage and a coarse velocity, as a run shows them."""

import json

import numpy as np
import pytest

from support import BLAST, CHEAP, SOURCE, edit, frames, pyrobench, rows, run, scenario_file, summary

CAPTURE = {"steps": [3], "size": [48, 32], "look": False}
PUFF = {"grids": [[61, 33, 6]], "scene": {"emitters": [{**BLAST, "center": [1, 1, 0.4], "radius": 0.6}]}, "capture": CAPTURE}


def test_files_keep_their_dense_shape_and_results_repeat(tmp_path):
    members = {**PUFF, "capture": {**CAPTURE, "fields": True},
               "variants": [{"name": "dense"}, {"name": "both", "storage": "sparse", "velocity_grid": "half"}]}
    folder = run(tmp_path, "--validate", **members)
    dense, both = summary(folder).values()
    assert (dense["active_share"], dense["dropped_share"], both["check"]) == ("1", "0", "pass")
    assert 0 < float(both["active_share"]) < 0.5
    assert float(dense["field_error"]) < float(both["field_error"]) < 1 and both["speedup"]
    fields = {path.stem: np.load(path) for path in (folder / "fields/both_61x33x6_0003").iterdir()}
    assert {name: fields[name].shape for name in ("density", "solid", "velocity", "rhs", "pressure")} == {
        "density": (6, 33, 61), "solid": (6, 33, 61), "velocity": (6, 33, 61, 3), "rhs": (3, 17, 31), "pressure": (3, 17, 31)}
    totals = rows(folder / "totals.csv")[1]
    assert fields["density"].sum() * (8 / 61) ** 3 == pytest.approx(float(totals["soot"]), rel=1e-5)
    assert np.flatnonzero((fields["density"] > 0.05).any(axis=(0, 2)))[-1] + 1 == pytest.approx(float(totals["cloud_height"]) * 61 / 8)

    # With several threads the atomics come in another order.
    again = run(tmp_path / "again", "--filter", "both", env={"LP_NUM_THREADS": "4"}, **members)
    assert frames(again).items() <= frames(folder).items()
    for path in again.glob("fields/*/*"):
        assert path.read_bytes() == (folder / path.relative_to(again)).read_bytes()


def test_a_full_pool_ends_its_own_case_and_what_is_dropped_is_measured(tmp_path):
    smoke = {"center": [2, 2, 0.4], "radius": 1, "stop": 0.01, "density": 0.05}
    variants = [{"name": "grows"}, {"name": "full", "pool_share": 0.1}, {"name": "careless", "sparse_threshold": 0.1}]
    scenario = scenario_file(tmp_path, **{**PUFF, "scene": {"emitters": [smoke], "forces": {"weight": 0}}}, base={"storage": "sparse", **CHEAP}, variants=variants)
    result = pyrobench("run", scenario, "--out", tmp_path / "run", code=3)
    grows, full, careless = summary(tmp_path / "run").values()
    assert full["status"] == "failed" and "raise pool_share to 0.34 or more" in full["reason"]
    planned = json.loads(pyrobench("run", scenario, "--dry-run", "--json").stdout)["cases"]
    assert planned[0]["memory_mib"] - 1 < float(grows["memory_mib"]) < planned[0]["most_memory_mib"] and planned[1]["most_memory_mib"] is None

    kept, lost = rows(tmp_path / "run/totals.csv")
    assert float(lost["soot"]) == 0 and float(lost["dropped_soot"]) == pytest.approx(float(kept["soot"]), rel=1e-4)
    assert float(grows["dropped_share"]) < 1e-6 and "drops 100% of the soot or the heat in t/careless" in result.stderr


@pytest.mark.long
def test_without_room_for_the_dense_reference_it_says_which_errors_remain(tmp_path):
    settings = {"storage": "sparse", "velocity_grid": "quarter", "precision": "fp16", "shadow": "eighth", "shadow_method": "sweep", "fusion": "fused"}
    members = {**PUFF, "grids": [[241, 121, 31]], "base": {"solver": "rbgs", "sweeps": 4}, "capture": {**CAPTURE, "look": True}, "variants": [{"name": "dense"}, {"name": "sparse", **settings}]}
    dense, sparse = summary(run(tmp_path, "--memory-limit", 12, **members)).values()
    assert (dense["status"], sparse["status"], sparse["check"]) == ("skipped", "ok", "pass")
    errors = ("residual", "projection_error", "divergence", "reference_error", "dropped_share", "field_error", "psnr", "look_error")
    assert [name for name in errors if sparse[name]] == [name for name in errors if name in sparse["reason"]] == list(errors[:5])

    smoky = {"emitters": [{"center": [4, 2, 0.5], "radius": 4, "density": 1}]}
    starved = summary(run(tmp_path / "starved", "--memory-limit", 12, "--filter", "sparse", code=3, **{**members, "scene": smoky}))["sparse"]
    assert "the device has no memory for more, so take a smaller grid" in starved["reason"]


def test_the_users_shaders_work_where_they_can_and_are_refused_where_not(tmp_path):
    assert "it has choose_blocks, predict_scalars" in pyrobench("run", SOURCE / "examples/burn_and_rise.json", "--set", "storage=sparse", "--dry-run", code=2).stderr
    late = {"name": "late", "source": str(SOURCE / "examples/burn_and_rise.hlsl"), "writes": "scalars", "after": "gradient"}
    scenario = scenario_file(tmp_path, passes=[late], base={"storage": "sparse", "use": "late"})
    assert "takes scalars as a dense image" in pyrobench("run", scenario, "--dry-run", code=2).stderr

    pyrobench("shaders", "--out", tmp_path / "mine")
    edit(tmp_path / "mine/apart/advect_scalars.comp", "storedCell(i), values[i]", "storedCell(i), 0.9 * values[i]")
    row = summary(run(tmp_path, "--shaders", tmp_path / "mine", code=1, base={"storage": "sparse", **CHEAP}, **PUFF))["default"]
    assert row["check"] == "fail" and "predict_scalars" in row["check_fault"]
