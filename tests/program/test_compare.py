import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image

from support import PROGRAM, SOURCE, STORED, edit_json, planted, pyrobench, run, scenario_file, slowed, summary

MEMBERS = {"grids": [16], "measure": {"start_step": 2, "steps": 5, "rounds": 5}}


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return run(tmp_path_factory.mktemp("baseline"), **MEMBERS)


def compare(*arguments, code=0):
    return json.loads(pyrobench("compare", *arguments, "--json", code=code).stdout)


def test_a_busy_machine_is_no_regression(baseline, tmp_path):
    busy = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        disturbed = run(tmp_path, **MEMBERS)
    finally:
        busy.kill()
        busy.wait()
    for pair in ((baseline, disturbed), (disturbed, baseline)):
        assert compare(*pair)["verdict"] in ("unchanged", "inconclusive")


def test_a_real_slowdown_fails_and_names_its_pass(tmp_path):
    flags = ("--device", "llvmpipe", "--shaders", slowed(tmp_path, "gradient", 30000), "--out", tmp_path / "ab", "--json")
    result = json.loads(pyrobench("ab", PROGRAM, scenario_file(tmp_path, **MEMBERS), *flags, code=1).stdout)
    assert (result["verdict"], result["cases"][0]["blamed_pass"]) == ("regressed", "gradient")
    assert summary(tmp_path / "ab/old")["default"]["rounds"] == "5"
    assert "omega" not in (tmp_path / "ab/scenario.json").read_text()

    broken = tmp_path / "broken"
    broken.write_text('#!/bin/sh\n[ "$1" = --version ] || exit 3\n')
    broken.chmod(0o755)
    again = ("--out", tmp_path / "ab", "--force")
    assert "in round 1" in pyrobench("ab", broken, tmp_path / "scenario.json", *again, code=3).stderr
    assert "is the scenario" in pyrobench("ab", PROGRAM, tmp_path / "ab/scenario.json", *again, code=2).stderr


def test_a_small_bright_patch_fails(baseline, tmp_path):
    shaders = planted(tmp_path, "raymarch", "  int index =", "  if (pixel.x < 2 && pixel.y < 2) toned = vec3(1.0);\n  int index =")
    patched = run(tmp_path, "--shaders", shaders, "--rounds", 1, **MEMBERS)
    out = tmp_path / "gate"
    assert "4 pixels" in " ".join(compare(baseline, patched, "--out", out, code=1)["cases"][0]["reasons"])
    assert Image.open(out / "diff/default_16x16x16_0003.diff.png").size == (3 * 48, 32)
    assert ElementTree.parse(out / "junit.xml").find(".//testcase/failure") is not None
    assert "regressed" in (out / "compare.md").read_text()

    assert "within the tolerance" in " ".join(compare(baseline, patched, "--frame-tolerance", 100)["cases"][0]["reasons"])
    edit_json(patched / "run.json", driver="a newer one")
    result = compare(baseline, patched, "--strict", code=4)
    assert "the driver changed" in " ".join(result["cases"][0]["reasons"])


def test_damaged_folders_name_the_file_and_the_cause(baseline, tmp_path):
    def refusal(damage):
        copy = shutil.copytree(baseline, tmp_path / str(len(list(tmp_path.iterdir()))))
        damage(copy)
        return pyrobench("compare", baseline, copy, code=2).stderr

    assert "run.json: format: format 2 was written by a newer" in refusal(lambda run: edit_json(run / "run.json", format=2))
    assert "run.json: line 1" in refusal(lambda run: (run / "run.json").write_text("{"))
    assert "journal.jsonl is damaged at line 1" in refusal(lambda run: (run / "journal.jsonl").write_text("x\n"))
    assert "journal.jsonl: the run is unfinished" in refusal(lambda run: (run / "journal.jsonl").unlink())
    assert "0003.png is missing" in refusal(lambda run: shutil.rmtree(run / "frames"))
    assert "no case in common" in pyrobench("compare", baseline, STORED / "run", "--cross-device", code=2).stderr


def test_format_1_still_opens(tmp_path):
    assert [case["change_percent"] for case in compare(STORED / "run", STORED / "run")["cases"]] == [0, 0, None, None]
    pyrobench("merge", STORED / "run", "--out", tmp_path / "copy")
    copy = summary(tmp_path / "copy")
    for variant, stored in summary(STORED / "run").items():
        assert stored.items() <= copy[variant].items()
    pyrobench("run", STORED / "scenario.json", "--profile", STORED / "profile.json", "--dry-run")


def test_the_nightly_baseline_is_five_nights_after_an_accept(tmp_path):
    store, report = tmp_path / "store", tmp_path / "summary.md"
    scenario = scenario_file(tmp_path, grids=[8], matrix={"precision": ["fp32", "fp16"]})

    def night(*arguments, accept=False):
        report.write_text("")
        command = [SOURCE / "scripts/nightly", *(["--accept"] * accept), store, tmp_path / "tonight", scenario, *arguments]
        environment = {**os.environ, "PYROBENCH": PROGRAM, "GITHUB_STEP_SUMMARY": str(report)}
        return subprocess.run(command, env=environment, capture_output=True).returncode, len(list(store.glob("baseline/*")))

    assert night() == (2, 0) and "--accept" in report.read_text()
    assert night(accept=True) == (0, 1)
    # The FP16 case fails, for a binding that it is not given. The comparison must still be made.
    broken = planted(tmp_path, "react", "binding = 4", "binding = 4 + 5 * FIELD_HALF")
    assert night("--shaders", broken) == (1, 1) and "is failed" in report.read_text()
    assert [night() for _ in range(5)] == [(0, 2), (0, 3), (0, 4), (0, 5), (0, 5)]
    assert night("--grid", "1") == (2, 5)
    assert night(accept=True) == (0, 1) and (tmp_path / "tonight/trend.html").exists()
