"""The explosion's figures at the largest grids, tried at small ones through a lowered buffer range."""

import pytest

from support import STEADY, rows, run, summary

# An FP32 array of this grid takes 16 bytes more than 64 KiB, as one of 1024^3 does over 4 GiB.
GRID = {"grids": [[32, 32, 16]], "capture": {"steps": [], "size": [16, 16]}, "measure": {"start_step": 2, "steps": 1, "rounds": 1}}
SHORT_BUFFERS = {**STEADY, "FAKE_VULKAN_BUFFER_RANGE": str(2**16)}


@pytest.mark.long
def test_the_projection_error_is_true_where_an_fp32_array_passes_the_buffer_range(tmp_path):
    members = {**GRID, "base": {"precision": "fp16", "fusion": "fused", "solver": "rbgs"}, "matrix": {"storage": ["dense", "sparse"]}}
    roomy, tight = (summary(run(tmp_path / name, env=env, **members)) for name, env in (("roomy", STEADY), ("tight", SHORT_BUFFERS)))
    for name, row in tight.items():
        # The common state is made in FP16 there, so the two differ a little.
        assert float(row["projection_error"]) == pytest.approx(float(roomy[name]["projection_error"]), rel=0.1)
        assert row["field_error"] == "" and "only residual, projection_error, divergence" in row["reason"]


def test_a_case_whose_own_array_passes_the_range_is_skipped(tmp_path):
    row = summary(run(tmp_path, env=SHORT_BUFFERS, code=3, **GRID, base={"precision": "hybrid"}))["default"]
    assert row["status"] == "skipped" and "maxStorageBufferRange" in row["reason"]


def test_passes_over_blocks_count_only_the_bytes_that_they_must_move(tmp_path):
    members = {"grids": [[91, 31, 31]], "capture": {"steps": [], "size": [4, 4]},
               "scene": {"emitters": [{"center": [0.6, 0.6, 0.6], "radius": 0.3, "density": 1}]},
               "base": {"storage": "sparse", "shadow": "eighth", "solver": "rbgs", "sweeps": 1},
               "measure": {"start_step": 1, "steps": 1, "rounds": 1}}
    moved = {row["pass"]: float(row["bytes"]) for row in rows(run(tmp_path, **members) / "passes.csv")}
    # One of the 24 blocks is active. A cell of the velocity or the scalars takes 16 bytes, and one of the shadow 4.
    block, velocity = 16**3 * 16, 91 * 31 * 31 * 16
    assert moved["predict_scalars"] == pytest.approx(2 * block + velocity / 24, abs=1)
    assert moved["predict_velocity"] == 2 * velocity
    assert moved["soot"] <= block + 16**3 * 4 and moved["raymarch"] < block + 16**3 * 4
