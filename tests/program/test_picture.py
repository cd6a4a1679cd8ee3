"""The filmic tone map, dithering and the ground."""

import json

import numpy as np
import pytest
from PIL import Image

from support import SOURCE, TEXTBOOK, pyrobench, run, summary

ARTICLE = json.loads((SOURCE / "scenarios/article.json").read_text())["scene"]


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    looks = {"plain": {}, "filmic": {"tone_map": "filmic"}, "ground": {"ground": True}}
    folder = run(tmp_path_factory.mktemp("picture"), grids=[32], scene=ARTICLE, base={"fusion": "fused", "shadow": "half", **TEXTBOOK},
                 variants=[{"name": name, "render": render} for name, render in looks.items()],
                 capture={"steps": [0, 12, 42], "size": [240, 180], "look": False})
    assert {row["check"] for row in summary(folder).values()} == {"pass"}
    return lambda variant, step: np.asarray(Image.open(folder / f"frames/{variant}_32x32x32_{step:04}.png")).astype(int)


@pytest.mark.long
@pytest.mark.parametrize("step", [12, 42])
def test_filmic_clips_none_of_the_fire(frame, step):
    fire = frame("plain", step)[..., 0] > 200
    clipped = {variant: (frame(variant, step)[fire].max(axis=1) == 255).mean() for variant in ("plain", "filmic")}
    assert fire.sum() > 300 and clipped["filmic"] < 0.01 and clipped["plain"] > 0.2


@pytest.mark.long
def test_dithering_takes_the_bands_out_of_the_sky(frame):
    def roughness(variant):
        """How far the rows' means lie from a smooth curve, in levels."""
        means, heights = frame(variant, 0)[..., 2].mean(axis=1), np.linspace(-1, 1, 180)
        return np.abs(means - np.polyval(np.polyfit(heights, means, 4), heights)).mean()

    assert roughness("filmic") < 0.06 and roughness("plain") > 0.2


@pytest.mark.long
def test_the_ground_takes_the_shadow_and_the_light_of_the_fire(frame):
    empty = frame("ground", 0)
    assert np.array_equal(empty[:85], frame("plain", 0)[:85]) and (empty[-1, :, 0] > empty[-1, :, 2]).all()
    uncovered = (frame("plain", 42) == frame("plain", 0)).all(axis=2)
    change = (frame("ground", 42) - empty)[uncovered]
    assert change[:, 2].min() < -40 and change[:, 0].max() > 10


@pytest.mark.parametrize("scenario, grid, variant", [("flamethrower", "32x16x16", "fp16"), ("character", 16, "figure")])
def test_the_embedded_effects_run_from_anywhere(tmp_path, scenario, grid, variant):
    (tmp_path / "mine.json").write_text(pyrobench("scenario", scenario).stdout)
    pyrobench("run", "mine.json", "--grid", grid, "--filter", f"/{variant}/", "--rounds", 1, "--set", "measure.start_step=2", "--set", "measure.steps=1",
              "--set", "capture.steps=[8]", "--set", "capture.size=[32,32]", "--set", "capture.look=false", "--set", "solver_impl=textbook",
              "--out", "run", cwd=tmp_path)
    row = summary(tmp_path / "run")[variant]
    assert row["check"] == "pass" and float(row["peak_soot"]) > 0
