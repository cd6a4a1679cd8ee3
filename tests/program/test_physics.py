import json

import numpy as np
import pytest

from support import BLAST, SOURCE, TEXTBOOK, rows, run, summary

ARTICLE = json.loads((SOURCE / "scenarios/article.json").read_text())["scene"]
ONE_FRAME = {"start_step": 0, "steps": 1, "rounds": 1}


def capture(*steps, fields=True):
    return {"steps": list(steps), "size": [8, 8], "fields": fields, "look": False}


def test_a_uniform_field_follows_the_reaction_equations(tmp_path):
    fuel, oxygen, heat, soot, dt = 0.7, 0.6, 400.0, 0.1, 0.01
    scene = {"dt": dt, "walls": "all", "initial": {"fuel": fuel, "oxygen": oxygen, "temperature": heat, "density": soot},
             "forces": {"buoyancy": 0, "weight": 0}}
    folder = run(tmp_path, grids=[4, 7], scene=scene, capture=capture(40), measure=ONE_FRAME,
                 matrix={"precision": ["fp32", "fp16"], "fusion": ["split", "fused"]})
    for _ in range(40):
        burn = min(15 * fuel * oxygen * dt, fuel, oxygen)
        fuel, oxygen, soot = fuel - burn, oxygen - burn, soot + 3 * burn
        heat = (heat + 3000 * burn) * (1 - 1.2 * dt)
    for arrays in (folder / "fields").iterdir():
        bound = 1e-5 if arrays.name.startswith("fp32") else 4e-3
        for name, expected in {"fuel": fuel, "oxygen": oxygen, "temperature": heat, "density": soot}.items():
            assert np.load(arrays / f"{name}.npy") == pytest.approx(expected, rel=bound), arrays
        assert not np.load(arrays / "velocity.npy").any(), "expansion cannot move the gas of a closed box"


def soot(folder):
    return {(row["case"].split("/", 1)[1], int(row["step"])): float(row["soot"]) for row in rows(folder / "totals.csv")}


@pytest.mark.long
def test_soot_depends_little_on_the_grid_or_the_step_and_does_not_multiply(tmp_path):
    variants = [{"name": "plain"}, {"name": "short", "scene": {"dt": 0.0166667 / 2}}]
    coarse = soot(run(tmp_path / "a", grids=[24], scene=ARTICLE, base=TEXTBOOK, variants=variants, measure=ONE_FRAME,
                      capture=capture(15, 30, 60, 120, 240, fields=False)))
    fine = soot(run(tmp_path / "b", grids=[48], scene=ARTICLE, base=TEXTBOOK, measure=ONE_FRAME, capture=capture(15, 30, 60, fields=False)))
    for step in (15, 30, 60):
        assert fine["default/48x48x48", step] == pytest.approx(coarse["plain/24x24x24", step], rel=0.2)
        assert coarse["short/24x24x24", 2 * step] == pytest.approx(coarse["plain/24x24x24", step], rel=0.2)
    assert max(coarse["plain/24x24x24", step] for step in (120, 240)) < 1.5 * coarse["plain/24x24x24", 60]


@pytest.mark.parametrize("cells", [1, 2])
def test_no_smoke_crosses_a_thin_solid(tmp_path, cells):
    # The slab reaches beyond the grid, and the smoke is blown at it.
    # Clear air is drawn away from its other side.
    scene = {"emitters": [{"center": [4, 2.5, 4], "radius": 1.5, "density": 1, "temperature": 200, "velocity": [0, 6, 0]},
                          {"center": [4, 6, 4], "radius": 1, "velocity": [0, 6, 0]}],
             "obstacles": [{"shape": "box", "center": [4, 4 + cells / 4, 4], "size": [20, cells / 2, 20]}]}
    folder = run(tmp_path, grids=[16], scene=scene, capture=capture(40), measure=ONE_FRAME, base=TEXTBOOK,
                 matrix={"fusion": ["split", "fused"], "solver": ["vcycle", "mgpcg"]})
    for arrays in (folder / "fields").iterdir():
        density, solid = np.load(arrays / "density.npy"), np.load(arrays / "solid.npy")
        assert np.array_equal(np.flatnonzero(solid.any(axis=(0, 2))), [8, 9][:cells])
        assert density[:, 7].max() > 0.5 and density[:, 8:].max() == 0


def test_a_moving_obstacle_pushes_the_air(tmp_path):
    scene = {"obstacles": [{"center": [2.5, 4, 4], "radius": 1.2, "velocity": [6, 0, 0]}]}
    folder = run(tmp_path, grids=[24], scene=scene, capture=capture(10), measure=ONE_FRAME,
                 base={"solver": "mgpcg", "tolerance": 1e-3, **TEXTBOOK})
    velocity, solid = (np.load(folder / f"fields/default_24x24x24_0010/{name}.npy") for name in ("velocity", "solid"))
    inside = np.flatnonzero(solid[12, 12])
    assert (inside.mean() + 0.5) / 3 == pytest.approx(3.5, abs=0.2)
    assert velocity[12, 12, inside[-1] + 1, 0] > 2, "ahead of it the air goes along"
    assert velocity[12, 17, 10, 0] < 0, "beside it the air flows back"
    assert summary(folder)["default"]["stop"] == "converged"


@pytest.mark.parametrize("source", ["initial", "emitter"])
@pytest.mark.long
def test_a_moving_obstacle_leaves_no_wake_in_even_gas(tmp_path, source):
    gas = {"fuel": 0.3, "oxygen": 1.5, "temperature": 200, "density": 1}
    scene = {"forces": {"buoyancy": 0, "weight": 0, "vorticity": 0}, "combustion": {"cooling": 0},
             "obstacles": [{"center": [2, 4, 4], "radius": 1, "velocity": [4, 0, 0]}]}
    # Gas that only an emitter has brought is in a closed box, so that no clear air comes in.
    scene |= {"initial": gas} if source == "initial" else {
        "walls": "all", "emitters": [{"center": [4, 4, 4], "radius": 10, "stop": 0.01, **gas}]}
    folder = run(tmp_path, grids=[16], scene=scene, capture=capture(45), measure=ONE_FRAME, base=TEXTBOOK,
                 variants=[{"name": "split"}, {"name": "fused", "fusion": "fused", "precision": "fp16"}])
    for arrays in (folder / "fields").iterdir():
        solid = np.load(arrays / "solid.npy") > 0
        for name, value in gas.items():
            assert np.load(arrays / f"{name}.npy")[~solid] == pytest.approx(value, rel=2e-3), name
        assert solid[8, 8, 10] and not np.load(arrays / "density.npy")[solid].any()


def test_a_plate_that_closes_a_room_seals_it_from_that_step_on(tmp_path):
    lid = {"shape": "box", "center": [-2, 5, 4], "size": [10, 1, 20], "velocity": [6, 0, 0]}
    scene = {"dt": 0.1, "walls": ["x-", "x+", "y-", "z-", "z+"], "obstacles": [lid], "forces": {"buoyancy": 0, "weight": 0},
             "combustion": {"burn_rate": 0.1, "cooling": 0}, "initial": {"fuel": 0.5, "temperature": 400}}
    folder = run(tmp_path, grids=[16], scene=scene, capture=capture(5, 10), measure=ONE_FRAME)
    open_room, sealed_room = (np.load(folder / f"fields/default_16x16x16_{step:04}/rhs.npy")[:, :9] for step in (5, 10))
    assert open_room.mean() < -1e-2 and abs(sealed_room.mean()) < 1e-6


def test_a_burst_between_two_steps_emits_for_the_step_that_holds_it(tmp_path):
    bursts = {"whole": (0.1, 0.2), "short": (0.12, 0.15)}
    variants = [{"name": name, "scene": {"emitters": [{**BLAST, "start": start, "stop": stop, "density": 1}]}} for name, (start, stop) in bursts.items()]
    folder = run(tmp_path, scene={"dt": 0.1}, variants=variants, capture={"steps": [1, 3], "size": [8, 8], "look": False})
    soot = [float(row["soot"]) for row in rows(folder / "totals.csv")]
    assert soot[0] == 0 < soot[1] and soot[:2] == soot[2:]
