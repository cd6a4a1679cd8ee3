"""The look of a whole run: it passes rounding, and fails a wrong flow, picture or shader."""

import json

import numpy as np
import pytest
from PIL import Image

from support import BLAST, CHEAP, JUDGED, TEXTBOOK, compare, planted, pyrobench, rows, run, scenario_file, summary

MEMBERS = {"grids": [24], "measure": {"start_step": 10, "steps": 1, "rounds": 1},
           "capture": {"steps": [12, 40], "size": [96, 54]}, "base": {"cycles": 3, **TEXTBOOK}, "render": {"samples_per_cell": 2}}
VARIANTS = [{"name": "good"}, {"name": "fp16", "precision": "fp16"},
            {"name": "no-solve", "solver": "jacobi", "sweeps": 1, "warm_start": False},
            {"name": "no-solve-fp16", "solver": "jacobi", "sweeps": 1, "warm_start": False, "precision": "fp16"},
            {"name": "dark", "render": {"exposure": 0.5}}, {"name": "clear", "render": {"absorption": 0, "scattering": 0}}]
CLAIMS = [{"text": text, "metric": "look_error", **members} for text, members in {
    "rounding": {"of": "fp16"}, "wrecked": {"of": "no-solve"}, "wrecked alike": {"of": "no-solve-fp16", "over": "no-solve"},
    "later rival": {"of": "good", "over": "no-solve", "at_most": 5}}.items()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return run(tmp_path_factory.mktemp("look"), variants=VARIANTS, claims=CLAIMS, ladder=["good", "no-solve"], **MEMBERS)


def test_a_missing_solve_looks_different_where_psnr_sees_nothing(folder):
    cases = summary(folder)
    assert {name: row["look"] for name, row in cases.items()} == {
        "good": "same", "fp16": "same", **dict.fromkeys(("no-solve", "no-solve-fp16", "dark", "clear"), "different")}
    assert (cases["no-solve"]["psnr"], cases["no-solve"]["check"]) == ("100", "pass")
    assert float(cases["no-solve"]["look_error"]) > 10
    assert float(cases["good"]["look_floor"]) < float(cases["fp16"]["look_floor"]) < 2
    assert float(cases["dark"]["psnr"]) < 40 and cases["dark"]["speedup"] != ""


@pytest.mark.long
def test_a_converged_flow_looks_the_same_at_every_grid_and_a_wrecked_one_does_not(tmp_path):
    variants = [{"name": "converged", "tolerance": 1e-5}, {"name": "finer", "tolerance": 1e-5, "render": {"samples_per_cell": 1.5}}, VARIANTS[2]]
    found = rows(run(tmp_path, **{**MEMBERS, "grids": [8, 10, 14], "render": {}}, variants=variants) / "summary.csv")
    assert [row["look"] for row in found] == ["same", "same", "different"] * 3
    assert all(float(row["look_error"]) < 0.1 and float(row["scheme_distance"]) == 0 for row in found if row["variant"] != "no-solve")


@pytest.mark.long
def test_a_better_scheme_is_judged_against_itself(tmp_path):
    better = {"advection": "conservative", "velocity_layout": "staggered"}
    variants = [{"name": "better", **better, "tolerance": 1e-5}, {**VARIANTS[2], **better},
                {"name": "coarse", **better, "tolerance": 1e-5, "velocity_grid": "half"},
                {"name": "cheaper", "advection": "semi_lagrangian", "tolerance": 1e-5}]
    cases = summary(run(tmp_path, **{**MEMBERS, "grids": [14]}, variants=variants))
    assert [row["look"] for row in cases.values()] == ["same", "different", "different", "different"]
    assert float(cases["better"]["field_error"]) < 1e-4 and min(float(row["field_error"]) for row in list(cases.values())[1:]) > 0.01
    assert float(cases["better"]["scheme_distance"]) == float(cases["no-solve"]["scheme_distance"]) > 10
    assert float(cases["cheaper"]["scheme_distance"]) == 0


def test_each_claim_on_look_has_a_labelled_pair_of_its_frames(folder):
    assert {path.stem for path in (folder / "pairs").iterdir()} == {
        "fp16-vs-reference", "no-solve-vs-reference", "no-solve-fp16-vs-no-solve", "good-vs-no-solve"}
    pair = np.array(Image.open(folder / "pairs/good-vs-no-solve.png"))
    for half, name in zip(np.hsplit(pair, 2), ("no-solve", "good")):
        caption = (half == 255).all(axis=2)
        own = [np.array(Image.open(path))[~caption] for path in (folder / "frames").glob(f"{name}_*")]
        assert caption.sum() > 50 and any(np.array_equal(half[~caption], frame) for frame in own)


def test_a_claim_compares_two_variants_directly(folder):
    claims = {row["claim"]: row for row in rows(folder / "claims.csv")}
    assert [row["verdict"] for row in claims.values()] == ["holds", "fails", "holds", "fails"]

    def difference(step):
        good, wrecked, backdrop = (np.array(Image.open(folder / f"frames/{name}_24x24x24_{step:04}.png"), int)
                                   for name in ("good", "no-solve", "clear"))
        covered = np.maximum(abs(good - backdrop), abs(wrecked - backdrop)).max(axis=2) >= 3
        assert covered.mean() < 0.3
        return abs(good - wrecked)[covered].mean()

    assert float(claims["later rival"]["measured"]) == pytest.approx(max(map(difference, (12, 40))))
    assert "different" in (folder / "claims.md").read_text()


def test_the_reference_has_render_settings_of_its_own(tmp_path):
    cases = summary(run(tmp_path, "--set", "render.shadow_steps=2,64", **{**MEMBERS, "grids": [16], "render": {"samples_per_cell": 2, "shadow_steps": 2}}))
    assert [(row["shadow_steps"], row["look"]) for row in cases.values()] == [("2", "different"), ("64", "same")]
    assert float(cases["shadow_steps64"]["speedup"]) > 0


def test_a_damaged_render_shader_is_not_the_reference(folder, tmp_path):
    shaders = planted(tmp_path, "raymarch", "(1.0 - albedo) * glowAt", "0.3 * glowAt")
    damaged = run(tmp_path, "--shaders", shaders, "--filter", "good", code=1, variants=VARIANTS, **MEMBERS)
    row = summary(damaged)["good"]
    assert (row["look"], row["check"]) == ("different", "fail") and float(row["psnr"]) < 50
    reasons = " ".join(compare(folder, damaged, "--no-frames", code=1)["cases"][0]["reasons"])
    assert "look_error is worse" in reasons and "its check fails: raymarch" in reasons


def test_what_fp16_gets_wrong_is_no_part_of_its_floor(tmp_path):
    # Each step's cooling is under half a unit of FP16, so there the glow never fades.
    scene = {"walls": "all", "dt": 0.01, "combustion": {"cooling": 0.02}, "forces": {"buoyancy": 0, "weight": 0},
             "initial": {"temperature": 900, "density": 0.3}}
    cases = summary(run(tmp_path, grids=[4], scene=scene, base=CHEAP,
                        matrix={"precision": ["fp32", "fp16"]}, capture={"steps": [500], "size": [16, 16]}))
    assert [row["look"] for row in cases.values()] == ["same", "different"]


@pytest.mark.long
def test_coarser_grids_are_held_against_the_finest(tmp_path):
    members = {**MEMBERS, "grids": [10, 14, 12], "capture": {"steps": [12], "size": [48, 27]}, "measure": {"start_step": 1, "steps": 1, "rounds": 1}}
    coarse, finest, middle = rows(run(tmp_path, **members) / "summary.csv")
    assert finest["look_error_finest"] == finest["look_error"]
    assert float(coarse["look_error_finest"]) > float(middle["look_error_finest"]) > 3 * float(middle["look_error"])
    shards = [rows(run(tmp_path / str(i), "--shard", f"{i}/3", **members) / "summary.csv")[0] for i in (1, 2, 3)]
    assert {row["look_error_finest"] for row in shards} == {row["look_error_finest"] for row in (coarse, finest, middle)}
    assert rows(run(tmp_path / "filtered", "--filter", "10x", **members) / "summary.csv")[0]["look_error_finest"] == ""


def test_an_empty_scene_gets_a_warning_and_no_verdict(tmp_path):
    # It lies between the cells' centres, which only the run can show.
    scenario = scenario_file(tmp_path, scene={"emitters": [{**BLAST, "center": [4, 4, 4], "radius": 0.1}]}, capture=JUDGED)
    result = pyrobench("run", scenario, "--out", tmp_path / "run", "--json")
    assert "the scene stayed empty in t/default/12x12x12" in result.stderr
    assert json.loads(result.stdout)["cases"][0]["look"] is None


@pytest.mark.long
def test_tune_finds_settings_within_a_look(tmp_path):
    out = tmp_path / "out"
    scenario = scenario_file(tmp_path, grids=[8], base=TEXTBOOK, capture=JUDGED, render={"shadow_steps": 1, "samples_per_cell": 0.05})
    command = ("tune", scenario, "--kernel", "^soot$", "--out", out, "--resume")
    assert "render.shadow_steps=" in pyrobench(*command, "--max-look", 6).stdout
    trials = [row for row in rows(out / "trials.csv") if row["kind"] == "look"]
    assert {row["grid"] for row in trials} > {"8x8x8", "4x4x4"} and max(float(row["look_error"]) for row in trials) > 6
    assert all(any(setting in row["settings"] for row in trials) for setting in ('"adaptive"', '"coarse_solver":"direct"'))
    pyrobench("run", out / "scenario.json", "--out", tmp_path / "run")
    assert float(summary(tmp_path / "run")["tuned"]["look_error_finest"]) <= 6

    assert "fits the frame budget" in pyrobench(*command, "--max-look", 6, "--frame-budget", 0.001, code=1).stderr
    assert not (out / "scenario.json").exists()
    assert "capture.steps" in pyrobench(*command, "--max-look", 6, "--set", "capture.steps=[]", code=2).stderr
