"""An adaptive velocity and the direct end of a V-cycle, as a run shows them."""

import json

import numpy as np
import pytest

from support import BLAST, SOURCE, edit, frames, pyrobench, rows, run, scenario_file, summary

ADAPTIVE = {"storage": "sparse", "velocity_storage": "adaptive"}
BASE = {"precision": "fp16", "fusion": "fused", "shadow": "quarter", "shadow_method": "sweep"}
# The blast starts in one block of the velocity, and is blown into the next two.
JET = {"grids": [[160, 20, 8]], "base": BASE, "measure": {"start_step": 5, "steps": 1, "rounds": 1},
       "scene": {"width": 16, "emitters": [{**BLAST, "center": [1.6, 1, 0.4], "radius": 0.6, "velocity": [45, 0, 0], "noise": 0.2}],
                 "walls": ["y-", "y+", "z-", "z+"], "initial": {"velocity": [40, 0, 0]}},
       "capture": {"steps": [7], "size": [48, 32], "look": False, "fields": True}}


def fields_of(folder, variant):
    return {path.stem: np.load(path) for path in (folder / f"fields/{variant}_160x20x8_0007").iterdir()}


def test_it_follows_a_fast_flow_like_the_dense_velocity_and_repeats(tmp_path):
    members = {**JET, "variants": [{"name": "adaptive", **ADAPTIVE}, {"name": "dense", "storage": "sparse"},
                                   {"name": "closer", "storage": "sparse", "cycles": 2}]}
    folder = run(tmp_path, "--validate", **members)
    adaptive, dense, _ = summary(folder).values()
    assert adaptive["check"] == "pass"
    for name in ("residual", "projection_error", "divergence", "field_error"):
        assert float(adaptive[name]) < 1.5 * float(dense[name])
    for name in ("soot", "heat", "kinetic_energy"):
        first, second, _ = (float(row[name]) for row in rows(folder / "totals.csv"))
        assert first == pytest.approx(second, rel=0.005)
    first, second, third = (fields_of(folder, name) for name in ("adaptive", "dense", "closer"))
    assert {name: array.shape for name, array in first.items()} == {name: array.shape for name, array in second.items()}
    assert np.flatnonzero(second["density"].max(axis=(0, 1)) > 0.05)[-1] >= 64
    # The levels change the flow by less than a second V-cycle does. A half velocity changes it five times as much as that.
    for name in ("density", "velocity"):
        assert np.linalg.norm(first[name] - second[name]) < np.linalg.norm(third[name] - second[name])

    # With several threads the atomics come in another order.
    again = run(tmp_path / "again", "--filter", "adaptive", env={"LP_NUM_THREADS": "4"}, **members)
    assert frames(again).items() <= frames(folder).items()
    for path in again.glob("fields/*/*"):
        assert path.read_bytes() == (folder / path.relative_to(again)).read_bytes()


SPHERE = {"obstacles": [{"center": [4, 4, 4], "radius": 1}]}
REASONS = [({"velocity_storage": "adaptive"}, "needs storage sparse"),
           ({**ADAPTIVE, "solver": "mgpcg"}, "needs the tuned vcycle"),
           ({**ADAPTIVE, "solver_impl": "textbook"}, "needs the tuned vcycle"),
           ({**ADAPTIVE, "cycle_precision": "fp16"}, "with cycle_precision same"),
           ({**ADAPTIVE, "velocity_layout": "staggered"}, "no staggered layout"),
           ({**ADAPTIVE, "advection": "conservative"}, "needs dense storage"),
           ({**ADAPTIVE, "velocity_grid": "quarter"}, "even sides of 4 cells or more, and one over that, but it has 5x5x5"),
           ({"coarse_solver": "direct", "velocity_grid": "quarter"}, "needs even sides, and the pressure has 5x5x5"),
           ({"coarse_solver": "direct", "solver_impl": "textbook"}, "no textbook form"),
           ({"coarse_solver": "direct", "scene": SPHERE}, "knows nothing of obstacles")]


def test_other_combinations_are_skipped_with_their_reason(tmp_path):
    variants = [{"name": f"v{i}", **settings} for i, (settings, _) in enumerate(REASONS)]
    allowed = [{"name": "a", **ADAPTIVE, "velocity_grid": "half", "scene": SPHERE}, {"name": "b", **ADAPTIVE, "coarse_solver": "direct"}]
    scenario = scenario_file(tmp_path, grids=[20], base={}, variants=variants + allowed)
    *skipped, first, second = json.loads(pyrobench("run", scenario, "--dry-run", "--json").stdout)["cases"]
    assert [reason in case["reason"] for case, (_, reason) in zip(skipped, REASONS)] == [True] * len(REASONS)
    assert not first["reason"] and not second["reason"]


def test_a_pass_of_the_users_cannot_take_a_field_in_levels(tmp_path):
    late = {"name": "late", "source": str(SOURCE / "examples/burn_and_rise.hlsl"), "writes": "velocity", "after": "gradient"}
    scenario = scenario_file(tmp_path, passes=[late], base={**ADAPTIVE, "use": "late"})
    assert "takes velocity as a dense image" in pyrobench("run", scenario, "--dry-run", code=2).stderr


@pytest.mark.long
def test_an_edited_kernel_is_checked_in_levels(tmp_path):
    pyrobench("shaders", "--out", tmp_path / "mine")
    edit(tmp_path / "mine/levels/join_levels.comp", "missing -= 0.25", "missing -= 0.24")
    row = summary(run(tmp_path, "--shaders", tmp_path / "mine", code=1, **{**JET, "base": {**BASE, **ADAPTIVE}}))["default"]
    assert row["check"] == "fail" and "join_levels" in row["check_fault"]


@pytest.mark.long
def test_it_runs_where_the_dense_reference_does_not_fit_and_a_full_pool_names_the_remedy(tmp_path):
    members = {**JET, "grids": [[1024, 64, 32]], "base": {**BASE, **ADAPTIVE, "shadow": "eighth"}, "capture": {**JET["capture"], "fields": False}}
    small = {"width": 100, "emitters": [{**BLAST, "center": [1.6, 1, 1], "radius": 0.6}]}
    row = summary(run(tmp_path, "--memory-limit", 64, **{**members, "scene": small}))["default"]
    assert row["check"] == "pass" and "in the case's own storage" in row["reason"]

    # It has no smoke, so only the velocity needs blocks.
    wide = {"width": 100, "emitters": [], "obstacles": [{"shape": "box", "center": [50, 3, 1], "size": [100, 1, 1]}]}
    row = summary(run(tmp_path / "starved", "--memory-limit", 64, code=3, **{**members, "scene": wide}))["default"]
    assert "the velocity's pool of blocks is full" in row["reason"] and "a coarser velocity_grid" in row["reason"]
