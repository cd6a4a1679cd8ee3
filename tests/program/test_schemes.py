"""What the article's scheme loses, and that each better one does not."""

import numpy as np
import pytest

from support import BLAST, CHEAP, SOURCE, TEXTBOOK, planted, pyrobench, relative_residual, rows, run, summary


def totals(folder, case, setting, *flags):
    """Of a case under tests/data/conservation, by the setting's value and the step."""
    pyrobench("run", SOURCE / f"tests/data/conservation/{case}.json", "--out", folder, "--set", setting, "--set", "capture.look=false",
              "--set", "solver_impl=textbook", *flags)
    assert {row["check"] for row in summary(folder).values()} == {"pass"}
    return {(row["case"].split("/")[1], int(row["step"])): {name: float(row[name]) for name in ("soot", "heat", "peak_speed", "soot_drift")}
            for row in rows(folder / "totals.csv")}


@pytest.mark.parametrize("case, step, drift", [pytest.param("closed-puff", 180, 0.198, marks=pytest.mark.long), ("expansion", 30, 1.757)])
def test_conservative_advection_keeps_the_soot_that_the_article_does_not(tmp_path, case, step, drift):
    found = totals(tmp_path, case, "advection=maccormack,conservative")
    assert found["conservative", step]["soot"] == pytest.approx(4.337, rel=1e-3) and found["conservative", step]["soot_drift"] < 1e-5
    traced = found["maccormack", step]
    assert traced["soot_drift"] == pytest.approx(abs(traced["soot"] / found["maccormack", 1]["soot"] - 1), abs=1e-4)
    assert traced["soot_drift"] == pytest.approx(drift, rel=0.2)


def test_a_puff_moves_with_the_wind_and_blurs_less_than_semi_lagrangian(tmp_path):
    found = totals(tmp_path, "puff-in-wind", "advection=semi_lagrangian,conservative")
    assert found["conservative", 61]["soot"] == pytest.approx(found["conservative", 1]["soot"], rel=1e-3)

    def middle_and_spread(variant, step):
        along = np.load(tmp_path / f"fields/{variant}_24x24x24_{step:04}/density.npy").sum(axis=(0, 1))
        metres = (np.arange(24) + 0.5) / 3
        return np.average(metres, weights=along), np.cov(metres, aweights=along, ddof=0) ** 0.5

    (start, _), (end, spread) = middle_and_spread("conservative", 1), middle_and_spread("conservative", 61)
    assert end - start == pytest.approx(3, abs=0.1) and spread < 0.6 * middle_and_spread("semi_lagrangian", 61)[1]


def test_an_evenly_hot_room_stays_at_rest(tmp_path):
    found = totals(tmp_path, "at-rest", "velocity_layout=centred,staggered")
    assert found["staggered", 120]["peak_speed"] < 1e-3 < 0.5 < found["centred", 120]["peak_speed"]


@pytest.mark.long
def test_slow_cooling_survives_stochastic_rounding(tmp_path):
    found = totals(tmp_path, "slow-fade", "rounding=nearest,stochastic", "--grid", 8, "--set", "solver=rbgs", "--set", "sweeps=1")
    assert found["nearest", 600]["heat"] / 8**3 == pytest.approx(1000)
    assert found["stochastic", 600]["heat"] / 8**3 == pytest.approx(904.8, rel=0.005)


def test_a_staggered_blast_is_left_without_divergence(tmp_path):
    found = summary(run(tmp_path, base={"cycles": 6, **TEXTBOOK}, matrix={"velocity_layout": ["centred", "staggered"]}))
    assert float(found["staggered"]["divergence"]) < 1e-3 < 0.2 < float(found["centred"]["divergence"])


@pytest.mark.long
def test_even_smoke_stays_even_behind_a_moving_obstacle(tmp_path):
    scene = {"initial": {"density": 1}, "forces": {"buoyancy": 0, "weight": 0, "vorticity": 0},
             "obstacles": [{"center": [2, 4, 4], "radius": 1, "velocity": [4, 0, 0]}]}
    folder = run(tmp_path, grids=[16], scene=scene, capture={"steps": [45], "size": [8, 8], "fields": True, "look": False},
                 base={"velocity_layout": "staggered", "advection": "conservative", "solver": "mgpcg", "cycles": 4, **TEXTBOOK})
    density, solid = (np.load(folder / f"fields/default_16x16x16_0045/{name}.npy") for name in ("density", "solid"))
    assert density[solid == 0] == pytest.approx(1, abs=0.01) and not density[solid > 0].any()


def leaking(folder, kernel):
    return planted(folder / "leak", kernel, "storable(newScalars,", "storable(newScalars * vec4(1.0, 1.0, 1.0, 0.99),")


@pytest.mark.long
def test_a_grid_too_tall_for_one_pass_has_two_sweeps_and_they_are_checked(tmp_path):
    folder = run(tmp_path, code=1, grids=[[4, 818, 4], [4, 819, 4]], base={"advection": "conservative", "fusion": "fused", **CHEAP},
                 measure={"start_step": 0, "steps": 1, "rounds": 1},
                 variants=[{"name": "leaky", "shaders": str(leaking(tmp_path, "carry"))}], scene={}, capture={"steps": [], "size": [8, 8]})
    sweeps = [(row["case"].split("/")[2], row["pass"]) for row in rows(folder / "passes.csv") if row["pass"].startswith(("carry_x", "carry_y"))]
    assert sweeps == [("4x818x4", "carry_xy"), ("4x819x4", "carry_x"), ("4x819x4", "carry_y")]
    fused, apart = rows(folder / "summary.csv")
    assert fused["check"] == "pass" and "carry_x is" in apart["check_fault"]


def test_the_drift_explains_a_steady_fire_whose_smoke_leaves_and_finds_a_leak(tmp_path):
    fire = {**BLAST, "stop": None, "density": 0.5, "velocity": [6, 2, 0], "center": [6, 2, 4]}
    leak = leaking(tmp_path, "carry_xy")
    folder = run(tmp_path, code=1, scene={"emitters": [fire]}, base={"advection": "conservative", "fusion": "fused", **TEXTBOOK},
                 variants=[{"name": "tight"}, {"name": "leaky", "shaders": str(leak)}], capture={"steps": [40], "size": [8, 8], "look": False})
    found = summary(folder)
    assert float(found["tight"]["soot_drift"]) < 1e-5 < 0.05 < float(found["leaky"]["soot_drift"])


def test_the_drift_is_empty_where_one_pass_hides_what_the_sweeps_let_out(tmp_path):
    (tmp_path / "still.hlsl").write_text("""RWTexture3D<float4> Scalars : register(u0);
[numthreads(4, 4, 4)] void main(uint3 cell : SV_DispatchThreadID) { Scalars[cell] = max(Scalars[cell], 0); }""")
    still = {"name": "still", "source": "still.hlsl", "replaces": ["carry_x", "carry_y", "carry_z"], "reads": ["scalars"], "writes": ["scalars"]}
    found = summary(run(tmp_path, code=1, passes=[still], base={"advection": "conservative", **CHEAP}, variants=[{"name": "built-in"}, {"name": "mine", "use": ["still"]}]))
    assert float(found["built-in"]["soot_drift"]) < 1e-5 and found["mine"]["soot_drift"] == "" and found["mine"]["status"] == "ok"


def test_settings_that_do_not_go_together_are_skipped_with_the_reason(tmp_path):
    clashes = {"dense storage": {"advection": "conservative", "storage": "sparse"},
               "no textbook form": {"solver": "direct", "solver_impl": "textbook"},
               "set precision to hybrid": {"cycle_precision": "fp16", "precision": "fp16"},
               "vcycle and mgpcg": {"cycle_precision": "fp16", "solver": "sor"}}
    found = summary(run(tmp_path, base={}, variants=[{"name": "plain", **CHEAP}] + [{"name": name, **settings} for name, settings in clashes.items()]))
    assert all(found[name]["status"] == "skipped" and name in found[name]["reason"] for name in clashes)
    np.save(tmp_path / "rhs.npy", np.ones((4, 4, 4)))
    assert "no textbook form" in pyrobench("solve", tmp_path / "rhs.npy", "--out", tmp_path / "p.npy", "--set", "solver=direct",
                                           "--set", "solver_impl=textbook", code=2).stderr


def test_accuracy_sets_each_scheme_beside_what_it_loses(tmp_path):
    pyrobench("run", "accuracy", "--grid", 12, "--rounds", 1, "--filter", "/(article|both-direct-fp32)/", "--set", "measure.start_step=4",
              "--set", "measure.steps=1", "--set", "capture.steps=[6]", "--set", "capture.size=[32,32]", "--out", tmp_path)
    claims = (tmp_path / "claims.md").read_text()
    assert all(word in claims for word in ("simulate ms", "soot drift", "divergence", "look"))
    assert all("holds" in line for line in claims.splitlines() if "keeps the soot" in line or "is exact" in line) and "is exact" in claims


def test_the_direct_solver_is_exact_among_obstacles_unless_cycles_are_given(tmp_path):
    scene = {"emitters": [BLAST], "obstacles": [{"shape": "box", "center": [4, 4, 4], "size": [4, 1.5, 4]}]}
    variants = [{"name": "default"}, {"name": "once", "cycles": 1}, {"name": "empty", "scene": {"obstacles": []}}]
    folder = run(tmp_path, scene=scene, base={"solver": "direct"}, variants=variants, capture={"steps": [], "size": [8, 8]})
    exact, once, empty = summary(folder).values()
    assert float(exact["residual"]) < 1e-5 and (exact["stop"], exact["cycles"], exact["check"]) == ("converged", "", "pass")
    assert float(once["residual"]) > 0.01 and [(row["stop"], row["cycles"]) for row in (once, empty)] == [("fixed", "1")] * 2

    rhs = np.random.default_rng(1).normal(size=(12, 12, 12))
    solid = np.zeros(rhs.shape, bool)
    solid[3:9, 5:7, 3:9] = True
    np.save(tmp_path / "rhs.npy", rhs)
    np.save(tmp_path / "solid.npy", solid)
    pyrobench("solve", tmp_path / "rhs.npy", "--solid", tmp_path / "solid.npy", "--out", tmp_path / "p.npy", "--set", "solver=direct")
    assert relative_residual(rhs, np.load(tmp_path / "p.npy"), solid=solid) < 1e-5
