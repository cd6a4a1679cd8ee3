import json

import numpy as np
import pytest

from support import pyrobench, relative_residual

ALL_WALLS = ("x-", "x+", "y-", "y+", "z-", "z+")


def source(shape):
    z, y, x = np.meshgrid(*[(np.arange(side) + 0.5) / side for side in shape], indexing="ij")
    blob = np.exp(-((x - 0.5) ** 2 + (y - 0.3) ** 2 + (z - 0.45) ** 2) / 0.03)
    return blob * np.random.default_rng(1).uniform(0.2, 1.8, shape)


def solve(folder, rhs, *arguments, solid=None, code=0, version=None):
    with open(folder / "rhs.npy", "wb") as file:
        np.lib.format.write_array(file, rhs, version)
    if solid is not None:
        np.save(folder / "solid.npy", solid)
        arguments += ("--solid", folder / "solid.npy")
    result = pyrobench("solve", folder / "rhs.npy", "--out", folder / "p.npy", "--json", *arguments, code=code)
    return result.stderr if code == 2 else (json.loads(result.stdout), np.load(folder / "p.npy"))


@pytest.mark.parametrize("dtype, order, version", [("<f2", "C", (1, 0)), (">f4", "F", (2, 0)), (">f8", "F", (3, 0))])
def test_reads_what_numpy_writes(tmp_path, dtype, order, version):
    rhs = source((9, 14, 21)).astype(dtype, order=order)
    result, pressure = solve(tmp_path, rhs, "--set", "tolerance=1e-4", "--walls", "y-,x+", version=version)
    assert result["converged"] and result["residual"] <= 1e-4 and result["ms"] > 0
    assert relative_residual(rhs.astype(float), pressure, ("y-", "x+")) == pytest.approx(result["residual"], rel=0.02)


@pytest.mark.parametrize("scale", [1e-200, 1e-9, 1e12, 1e200])
@pytest.mark.parametrize("precision, tolerance", [("fp32", 1e-4), ("fp16", 0.02)])
def test_any_scale_works(tmp_path, scale, precision, tolerance):
    rhs = source((12, 12, 12))
    _, pressure = solve(tmp_path, rhs * scale, "--set", f"precision={precision}", "--set", f"tolerance={tolerance}")
    assert relative_residual(rhs, pressure.astype(float) / scale) < tolerance * 1.05


def test_degenerate_problems_have_finite_right_answers(tmp_path):
    result, pressure = solve(tmp_path, np.zeros((8, 8, 8)), "--set", "tolerance=1e-3", "--set", "solver=mgpcg")
    assert result["converged"] and result["residual"] == 0 and not pressure.any()
    for shape in ((4, 4, 4), (10, 11, 12)):
        rhs = source(shape) + 5
        _, pressure = solve(tmp_path, rhs, "--walls", "all", "--set", "tolerance=1e-4")
        assert relative_residual(rhs - rhs.mean(), pressure, ALL_WALLS) < 1.05e-4


def test_a_missed_tolerance_is_exit_code_1(tmp_path):
    result, _ = solve(tmp_path, source((16, 16, 16)), "--set", "precision=fp16", "--set", "tolerance=1e-6", code=1)
    assert not result["converged"] and result["stop"] == "stalled" and result["iterations"] < 20


def test_bad_input_is_named(tmp_path):
    rhs = source((8, 8, 8))
    assert "shape (8, 8)" in solve(tmp_path, rhs[0], code=2)
    assert "data type" in solve(tmp_path, rhs.astype(complex), code=2)
    assert "shape (4, 8, 8)" in solve(tmp_path, rhs, solid=np.zeros((4, 8, 8), bool), code=2)
    assert "fills the whole grid" in solve(tmp_path, rhs, solid=np.ones((8, 8, 8), bool), code=2)
    rhs[1, 2, 3] = np.nan
    assert "NaN at [1, 2, 3]" in solve(tmp_path, rhs, code=2)
    path = tmp_path / "rhs.npy"
    path.write_bytes(path.read_bytes()[:-5])
    assert "cut off" in pyrobench("solve", path, "--out", tmp_path / "p.npy", code=2).stderr
    assert "input files" in pyrobench("solve", path, "--out", path, code=2).stderr
    assert not (tmp_path / "p.npy").exists()
    (tmp_path / "run.json").write_text("{}")
    assert "left alone" in pyrobench("solve", path, "--out", tmp_path / "run.json", code=2).stderr


@pytest.mark.long
def test_mgpcg_copes_with_plates_where_a_vcycle_does_not(tmp_path):
    rhs, solid = source((48, 48, 48)), np.zeros((48, 48, 48), np.int64)
    solid[6:41, 21, 7:40] = solid[15, 2:19, 4:38] = solid[22:45, 31, :30] = -1
    flags = ("--set", "tolerance=1e-3", "--set", "max_iterations=15")
    _, pressure = solve(tmp_path, rhs, "--set", "solver=mgpcg", *flags, solid=solid)
    assert relative_residual(rhs, pressure, solid=solid) < 1.05e-3 and not pressure[solid != 0].any()
    assert solve(tmp_path, rhs, *flags, solid=solid, code=1)[0]["stop"] == "capped"


@pytest.mark.parametrize("impl", ["tuned", "textbook"])
def test_slanted_thin_walls_survive_coarsening(tmp_path, impl):
    z, y, x = np.indices((64, 64, 64))
    solid = (x + y == 53) & (abs(z - 32) < 22) & (x > 10) & (y > 10)
    flags = ("--set", "solver=mgpcg", "--set", f"solver_impl={impl}", "--set", "tolerance=1e-3")
    result, pressure = solve(tmp_path, source(solid.shape), *flags, solid=solid)
    # Coarse levels that cannot see the wall need 10 iterations.
    assert result["iterations"] <= 6 and relative_residual(source(solid.shape), pressure, solid=solid) < 1.05e-3


def test_a_sealed_pocket_has_its_mean_removed(tmp_path):
    rhs, solid = source((40, 40, 40)), np.zeros((40, 40, 40), bool)
    pocket = np.s_[12:27, 7:20, 13:28]
    solid[11:28, 6:21, 12:29], solid[pocket] = True, False
    result, pressure = solve(tmp_path, rhs, "--set", "solver=mgpcg", "--set", "tolerance=1e-3", solid=solid)
    rhs[pocket] -= rhs[pocket].mean()
    assert result["iterations"] <= 15 and relative_residual(rhs, pressure, solid=solid) < 1.05e-3


def test_mgpcg_stays_at_the_floor_in_a_closed_box(tmp_path):
    rhs = np.random.default_rng(1).normal(size=(12, 12, 12))
    for cycles in (6, 15, 30, 200):
        result, pressure = solve(tmp_path, rhs, "--walls", "all", "--set", "solver=mgpcg", "--set", f"cycles={cycles}")
        assert result["residual"] < 1e-5 and relative_residual(rhs - rhs.mean(), pressure, ALL_WALLS) < 1e-5
