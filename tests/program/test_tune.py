import json
import shutil

import pytest

from support import SOURCE, STEADY, TEXTBOOK, edit_json, header, planted, pyrobench, rows, run, scenario_file, summary

# For a test that is not about the shapes.
BRIEF = ("--kernel", "^soot$", "--trials", 1)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    pyrobench("tune", scenario_file(folder), "--kernel", "^raymarch$", "--out", folder / "out")
    return folder / "out"


def test_a_tuning_resumes_and_applies(finished, tmp_path):
    scenario, out = scenario_file(tmp_path), shutil.copytree(finished, tmp_path / "profiles/mine")
    command = ("tune", scenario, "--kernel", "^raymarch$", "--out", out)
    early = "".join((out / "trials.jsonl").read_text().splitlines(keepends=True)[:3])
    (out / "trials.jsonl").write_text(early)
    pyrobench(*command, code=2)
    pyrobench(*command, "--resume")
    complete = (out / "trials.jsonl").read_text()
    trials = [json.dumps(json.loads(line)["trial"]) for line in complete.splitlines()]
    assert complete.startswith(early) and len(set(trials)) == len(trials) == len(rows(out / "trials.csv"))
    pyrobench(*command, "--resume")
    assert (out / "trials.jsonl").read_text() == complete

    pyrobench("tune", scenario, "--kernel", "^soot$", "--trials", 3, "--out", out, "--resume")
    profile = json.loads((out / "profile.json").read_text())
    assert [choice["kernel"] for choice in profile["kernels"]] == ["soot", "raymarch"]
    folder = run(tmp_path, "--profile", tmp_path / "profiles", "--grid", 8)
    assert header(folder)["profile"] == profile
    edit_json(out / "profile.json", driver="another")
    assert "made for the driver another" in pyrobench("run", scenario, "--profile", out, "--dry-run").stderr


def test_new_finalists_meet_the_default_in_a_new_final(finished, tmp_path):
    out = shutil.copytree(finished, tmp_path / "out")
    command = ("tune", scenario_file(tmp_path), "--kernel", "^raymarch$", "--out", out)

    def shape(entry):
        return json.dumps(entry["trial"]["choices"])

    def trials(phase):
        entries = map(json.loads, (out / "trials.jsonl").read_text().splitlines())
        return [entry for entry in entries if entry["trial"]["phase"].startswith(phase)]

    search, finals = trials("search"), trials("final")
    outsider = next(entry for entry in search if "ms" in entry["result"] and shape(entry) not in map(shape, finals))
    outsider["result"]["ms"] = 1e-6
    (out / "trials.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in search + finals))
    pyrobench(*command, "--resume")
    timed_again = [shape(entry) for entry in trials("final")[len(finals):]]
    assert timed_again.count(shape(outsider)) == timed_again.count(shape(search[0])) == 3


def test_an_earlier_profile_survives_a_search_that_is_cut_short(tmp_path):
    out = tmp_path / "out"
    command = ("tune", scenario_file(tmp_path), "--kernel", "^raymarch$", "--out", out, "--budget", 0.1)

    def kernels():
        return json.loads((out / "profile.json").read_text())["kernels"]

    assert "budget ended" in pyrobench(*command).stderr and kernels() == []
    earlier = [{"kernel": "raymarch", "precision": "fp32", "grid": [12, 12, 12], "group": [4, 8, 1],
                "cells": [1, 1, 1], "path": 0}]
    edit_json(out / "profile.json", kernels=earlier)
    for flags in (["--resume"], ["--force", "--profile", out]):
        pyrobench(*command, *flags)
        assert kernels() == earlier
    for key in ("device", "driver", "shader_hash"):
        edit_json(out / "profile.json", kernels=earlier, **{key: "Another"})
        assert "not carried over" in pyrobench(*command, "--force", "--profile", out / "profile.json").stderr
        assert kernels() == []


def test_a_solver_with_a_tolerance_has_its_kernels_tuned(tmp_path):
    scenario = scenario_file(tmp_path, base={"solver": "jacobi", "tolerance": 0.3})
    pyrobench("tune", scenario, "--kernel", "^jacobi$", "--trials", 3, "--out", tmp_path / "out")
    assert [choice["kernel"] for choice in json.loads((tmp_path / "out/profile.json").read_text())["kernels"]] == ["jacobi"]


def test_a_scene_in_which_no_shape_works_is_a_failure(tmp_path):
    saturated = ("--set", "precision=fp16", "--set", "scene.combustion.heat=1e6")
    result = pyrobench("tune", scenario_file(tmp_path), *saturated, "--kernel", "^soot$", "--trials", 3, "--out", tmp_path / "out", code=3)
    assert "no shape of soot works" in result.stderr


def test_a_profile_is_used_at_the_nearest_grid(tmp_path):
    # This kernel leaves the frame black in groups of 4x8, which shows whether that shape was used.
    shaders = planted(tmp_path, "raymarch", "void main() {", "void main() {\n  if (gl_WorkGroupSize.x == 4u) return;")
    choices = [{"kernel": "raymarch", "precision": "fp32", "grid": grid, "group": group}
               for grid, group in ((8, [8, 8, 1]), (32, [4, 8, 1]))]
    profile = tmp_path / "profile.json"
    profile.write_text(json.dumps({"format": 1, "device": "", "driver": "", "shader_hash": "", "kernels": choices}))
    folder = run(tmp_path, "--shaders", shaders, "--profile", profile, code=1, grids=[10, 20])
    assert [float(row["psnr"]) < 20 for row in rows(folder / "summary.csv")] == [False, True]


@pytest.mark.long
def test_bad_candidates_are_recorded_and_the_sweep_goes_on(tmp_path):
    shaders = planted(tmp_path, "raymarch", "void main() {", """
      shared float oversized[gl_WorkGroupSize.y == 16u ? 100000 : 1];
      void main() {
        if (gl_WorkGroupSize.x == 4u) return;
        if (gl_GlobalInvocationID.x == 0xDEADBEEFu) {
          oversized[render.writeRadiance] = render.time;
          pixels[0] = uint(oversized[render.pixels.x]);
        }""")
    scenario = scenario_file(tmp_path)
    pyrobench("tune", scenario, "--kernel", "^raymarch$", "--out", tmp_path / "out", "--shaders", shaders,
              "--device", "llvmpipe", "--validate", env={**STEADY, "FAKE_VULKAN_HANG": "32"})
    outcomes = {row["group"]: row["status"] for row in rows(tmp_path / "out/trials.csv")}
    assert [outcomes[group] for group in ("4x8x1", "8x16x1", "32x4x1")] == ["wrong", "failed", "hung"]
    assert json.loads((tmp_path / "out/profile.json").read_text())["kernels"][0]["group"] in ([8, 8, 1], [8, 4, 1], [16, 8, 1])


@pytest.mark.long
def test_max_error_writes_settings_that_keep_it(tmp_path):
    out = tmp_path / "out"
    # The tuned scenario lies in another folder, and must still find this pass.
    own = {"name": "own", "source": "own.comp", "replaces": ["curl", "confine"], "reads": "velocity", "writes": "velocity"}
    shutil.copy(SOURCE / "examples/recompute_curl.comp", tmp_path / "own.comp")
    printed = pyrobench("tune", scenario_file(tmp_path, passes=[own], base={"use": "own", **TEXTBOOK}), *BRIEF, "--max-error", 0.01,
                        "--frame-budget", 1, "--out", out, env=STEADY).stdout
    assert "front of time against error" in printed and "Largest grid" in printed
    pyrobench("run", out / "scenario.json", "--out", tmp_path / "run")
    tuned = summary(tmp_path / "run")["tuned"]
    assert (tuned["status"], tuned["use"]) == ("ok", "own") and max(float(tuned["projection_error"]), float(tuned["field_error"])) <= 0.01
    assert "solver" not in (out / "profile.json").read_text()
    assert f"#define TUNED_SOLVER_{tuned['solver'].upper()} 1\n" in (out / "tuning.h").read_text()

    written = (out / "scenario.json").read_text()
    journal = (out / "trials.jsonl").read_text().splitlines(keepends=True)
    (out / "trials.jsonl").write_text("".join(line for line in journal if '"full run"' not in line))
    cut = pyrobench("tune", tmp_path / "scenario.json", *BRIEF, "--max-error", 0.01, "--out", out,
                    "--resume", "--budget", 0.1, code=1)
    assert "no full run has confirmed one yet" in cut.stderr and "not GPU timings" in cut.stderr
    assert not (out / "scenario.json").exists(), "it would pass for the result of the failed search"

    too_slow = pyrobench("tune", tmp_path / "scenario.json", *BRIEF, "--max-error", 0.01, "--out", out,
                         "--resume", "--frame-budget", 0.001, code=1)
    assert "fits the frame budget" in too_slow.stderr and not (out / "scenario.json").exists()

    (out / "scenario.json").write_text(written)
    assert "is the scenario" in pyrobench("tune", out / "scenario.json", "--max-error", 1, "--out", out, "--force", code=2).stderr
    pyrobench("tune", tmp_path / "scenario.json", "--out", out, "--force", "--budget", 0.1)
    assert not (out / "scenario.json").exists(), "it belonged to the tuning that was replaced"
