import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from PIL import Image

from support import (JUDGED, MARK, PROGRAM, STEADY, STORED, compare, edit_json, header, journal, planted, pyrobench, run, scenario_file,
                     summary, write_journal)

MEMBERS = {"grids": [16], "capture": JUDGED, "measure": {"start_step": 2, "steps": 5, "rounds": 5}}


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return run(tmp_path_factory.mktemp("baseline"), env=STEADY, **MEMBERS)


def test_a_busy_machine_is_noticed(tmp_path):
    busy = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        disturbed = run(tmp_path, "--device", "llvmpipe", env={"PYROBENCH_HOST_ROOT": "/"}, measure={"start_step": 2, "steps": 40, "rounds": 1})
    finally:
        busy.kill()
        busy.wait()
    assert summary(disturbed)["default"]["disturbed_rounds"] == "1"


def test_a_real_slowdown_fails_and_names_its_pass(tmp_path):
    # Several times slower, which is more than even a busy machine could explain.
    flags = ("--device", "llvmpipe", "--shaders", planted(tmp_path, "raymarch", "void main() {", MARK),
             "--out", tmp_path / "ab", "--json")
    result = json.loads(pyrobench("ab", PROGRAM, scenario_file(tmp_path, measure={"start_step": 2, "steps": 1, "rounds": 5}), *flags, code=1, env=STEADY).stdout)
    assert (result["verdict"], result["cases"][0]["blamed_pass"]) == ("regressed", "raymarch")
    assert summary(tmp_path / "ab/old")["default"]["rounds"] == "5"
    assert "omega" not in (tmp_path / "ab/scenario.json").read_text()

    broken = tmp_path / "broken"
    broken.write_text('#!/bin/sh\n[ "$1" = --version ] || exit 3\n')
    broken.chmod(0o755)
    again = ("--out", tmp_path / "ab", "--force")
    assert "in round 1" in pyrobench("ab", broken, tmp_path / "scenario.json", *again, code=3).stderr
    assert "is the scenario" in pyrobench("ab", PROGRAM, tmp_path / "ab/scenario.json", *again, code=2).stderr


def test_builds_that_can_run_nothing_do_not_pass(tmp_path):
    flags = ("--grid", 2048, "--out", tmp_path / "ab")
    assert "could time no case" in pyrobench("ab", PROGRAM, scenario_file(tmp_path), *flags, code=3).stderr
    assert "nothing was compared" in pyrobench("compare", tmp_path / "ab/old", tmp_path / "ab/new", code=2).stderr


def test_other_gpu_models_get_ratios_only(baseline, tmp_path):
    other = shutil.copytree(baseline, tmp_path / "other")
    edit_json(other / "run.json", device={**header(other)["device"], "name": "Another", "device_id": 7})
    assert "--cross-device" in pyrobench("compare", baseline, other, code=2).stderr
    assert "1.00x" in pyrobench("compare", baseline, other, "--cross-device").stdout


def test_a_small_bright_patch_fails(baseline, tmp_path):
    shaders = planted(tmp_path, "raymarch", "  int index =", "  if (pixel.x < 2 && pixel.y < 2) colour = vec3(1.0);\n  int index =")
    patched = run(tmp_path, "--shaders", shaders, "--rounds", 1, code=1, env=STEADY, **MEMBERS)
    out = tmp_path / "gate"
    assert "4 pixels" in " ".join(compare(baseline, patched, "--out", out, code=1)["cases"][0]["reasons"])
    assert Image.open(out / "diff/default_16x16x16_0003.diff.png").size == (3 * 48, 32)
    assert ElementTree.parse(out / "junit.xml").find(".//testcase/failure") is not None
    assert "regressed" in (out / "compare.md").read_text()

    def forget_errors(folder):
        entries = journal(folder)
        entries[0]["capture"].update({key: journal(baseline)[0]["capture"][key] for key in ("accuracy", "look", "check")})
        write_journal(folder, entries)

    forget_errors(patched)
    assert "within the tolerance" in " ".join(compare(baseline, patched, "--frame-tolerance", 100)["cases"][0]["reasons"])
    longer = run(tmp_path / "longer", "--shaders", shaders, "--rounds", 1, "--set", "measure.start_step=1", code=1, env=STEADY, **MEMBERS)
    assert "4 pixels" in " ".join(compare(baseline, longer, code=1)["cases"][0]["reasons"])
    frameless = run(tmp_path / "frameless", "--rounds", 1, "--set", "capture.steps=[]", env=STEADY, **MEMBERS)
    assert "1 new frame without a baseline" in compare(frameless, patched)["cases"][0]["reasons"]
    assert "4 pixels" in " ".join(compare(frameless, baseline, patched, code=1)["cases"][0]["reasons"])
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


def test_merging_differing_outcomes_does_not_depend_on_the_order(tmp_path):
    def copy_with(name, entry):
        copy = shutil.copytree(STORED / "run", tmp_path / name)
        edit_json(copy / "run.json", id=name)
        entries = [each for each in journal(copy) if each["case"] != "stored/half/12x12x12"]
        entries.append({"case": "stored/half/12x12x12", **entry})
        write_journal(copy, entries)
        return copy

    diverged = copy_with("diverged", {"capture": {"status": "diverged", "reason": "NaN"}})
    failed = copy_with("failed", {"setback": {"status": "failed", "reason": "a crash"}})
    for other, status in ((diverged, "diverged"), (failed, "ok")):
        for runs in ((STORED / "run", other), (other, STORED / "run")):
            assert f"half/12x12x12 is {status} in" in pyrobench("merge", *runs, "--out", tmp_path / "out", "--force").stderr
            assert summary(tmp_path / "out")["half"]["status"] == status
    notices = pyrobench("merge", failed, STORED / "run", diverged, "--out", tmp_path / "out", "--force").stderr
    assert notices.count("half/12x12x12 is diverged in") == 2 and "half/12x12x12 is ok in" not in notices
    assert "1 case failed (stored/half" in pyrobench("merge", failed, "--out", tmp_path / "out", "--force", code=3).stderr
