"""What `compare` and `ab` decide on a GPU, and the ways in which they must not pass by accident."""

import itertools
import json
from xml.etree import ElementTree

import pytest

from steady_pyrobench import copy_as_gpu_run
from support import (BUILD, PROGRAM, compare, edit_json, frames, header, journal, locked, planted, pyrobench, run,
                     scenario_file, summary, write_journal)


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    return run(tmp_path_factory.mktemp("measured"), "--rounds", 2, "--label", "commit=abc", grids=[8])


@pytest.fixture
def timed(measured, tmp_path):
    """Makes a copy of one real run, with the time and the members of run.json that a test asks for."""
    def copy(ms=10, source=measured, sensors=False, **members):
        folder = copy_as_gpu_run(source, tmp_path / f"night-{len(list(tmp_path.iterdir()))}", ms, sensors=sensors)
        edit_json(folder / "run.json", **members)
        return folder

    return copy


def test_real_unchanged_runs_are_unchanged(h100):
    pairs = list(itertools.permutations(h100[0], 2))
    assert len(pairs) == 56
    assert sum(compare(*pair)["verdict"] == "unchanged" for pair in pairs) >= 0.95 * len(pairs)
    assert all(compare(*pair, "--threshold", 0.5)["verdict"] != "regressed" for pair in pairs)


def test_real_slowed_runs_fail_and_blame_their_kernel(h100):
    for pair in itertools.product(*h100):
        cases = compare(*pair, "--threshold", 0.5, code=1)["cases"]
        assert {case["blamed_pass"] for case in cases if case["verdict"] == "regressed"} == {"gradient"}


def test_a_merge_keeps_the_order_of_its_rounds(h100, tmp_path):
    pyrobench("merge", h100[0][1], "--out", tmp_path)
    assert compare(h100[0][0], tmp_path)["cases"] == compare(*h100[0][:2])["cases"]


def test_the_new_run_is_never_its_own_baseline(timed):
    nights = [timed() for _ in range(5)] + [timed(15)]
    assert len(compare(*nights, nights[-1], code=1)["baselines"]) == 5


@pytest.mark.parametrize("card, ms, verdict", [
    ({"BUSY_READINGS": 1000, "RIVAL_PERCENT": 1}, 25, "regressed"),
    ({"BUSY_READINGS": 1000, "RIVAL_PERCENT": 1}, 10.5, "regressed"),
    ({"BUSY_READINGS": 1000, "RIVAL_PERCENT": 50}, 20, "inconclusive"),
    ({"THROTTLING": 4}, 15, "regressed"),
], ids=["idle desktop", "idle desktop and a small change", "busy rival", "power cap"])
def test_only_a_real_disturbance_excuses_a_slowdown(timed, tmp_path, card, ms, verdict):
    fake = {"LD_LIBRARY_PATH": str(BUILD / "fake_nvml"), **{f"FAKE_NVML_{name}": str(value) for name, value in card.items()}}
    sensed = run(tmp_path / "sensed", "--rounds", 2, env=fake, grids=[8])
    assert compare(timed(), timed(ms, sensed, sensors=True), code=1 if verdict == "regressed" else 4)["verdict"] == verdict


def test_an_edited_scene_is_named_in_the_first_line(timed, measured):
    scenario = header(measured)["scenario"]
    pair = timed(), timed(scenario={**scenario, "scene": {**scenario["scene"], "dt": 0.01}})
    assert pyrobench("compare", *pair).stdout.startswith("No time was judged: the scene or settings of 1 case changed")
    assert (compare(*pair)["judged"], compare(timed(), timed())["judged"]) == (0, 1)


def test_a_model_is_known_by_its_ids_or_else_by_its_name(timed):
    device = header(timed())["device"]
    renamed = timed(device={**device, "name": "Renamed"})
    assert "name changed" in " ".join(compare(timed(), renamed)["notices"])
    released = timed(device={key: device[key] for key in ("name", "type")})
    assert compare(released, timed())["verdict"] == "unchanged"
    pyrobench("compare", released, renamed, code=2)


def test_a_new_case_that_failed_is_no_pass(timed, measured, tmp_path):
    new = timed(scenario={**header(measured)["scenario"], "grids": [8, 9]}, cases=["t/default/8x8x8", "t/default/9x9x9"])
    write_journal(new, journal(new) + [{"case": "t/default/9x9x9", "setback": {"status": "failed", "reason": "a crash"}}])
    compare(timed(), new, "--out", tmp_path / "gate", code=4)
    assert "a crash" in ElementTree.parse(tmp_path / "gate/junit.xml").find(".//skipped").get("message")


def test_runs_are_named_with_their_time_and_labels_and_a_newer_baseline_is_noted(timed):
    before, after = timed(time="2030-01-01T00:00:00Z"), timed(12, time="2030-01-02T00:00:00Z")
    printed = pyrobench("compare", after, before).stdout
    assert f"Baseline: {after} (2030-01-02T00:00:00Z, commit=abc)" in printed and "is newer than" in printed
    assert "is newer than" not in pyrobench("compare", before, after, code=1).stdout
    assert "KEY=VALUE" in pyrobench("run", "quick", "--label", "abc", "--dry-run", code=2).stderr


def test_changed_kernels_are_named(timed, tmp_path):
    shaders = planted(tmp_path / "edit", "curl", "void main() {", "void main() {\n  if (grid.time < -1.0) return;")
    edited = run(tmp_path / "edit", "--rounds", 2, "--shaders", shaders, grids=[8])
    assert "these kernels changed: curl" in compare(timed(), timed(source=edited))["notices"]


@pytest.mark.parametrize("refused", [("missing",), ("--threshold", "x"), ("--unknown",)])
def test_a_refused_comparison_leaves_no_old_verdict(timed, tmp_path, refused):
    arguments = ("compare", timed(), timed(), "--out", tmp_path / "gate")
    pyrobench(*arguments)
    pyrobench(*arguments, *refused, code=2)
    assert list((tmp_path / "gate").iterdir()) == []


def test_broken_frames_are_named_and_a_merge_takes_the_good_ones(timed, measured, tmp_path):
    broken = timed(), timed()
    for folder in broken:
        frame = next((folder / "frames").iterdir())
        frame.write_bytes(frame.read_bytes()[:99])
    assert frame.name in pyrobench("compare", *broken, code=2).stderr
    assert "repairs it" in pyrobench("merge", *broken, "--out", tmp_path / "bad", code=2).stderr
    pyrobench("merge", broken[0], timed(), "--out", tmp_path / "good")
    assert frames(tmp_path / "good") == frames(measured)


def test_a_budget_fails_the_run_and_the_comparison(timed, tmp_path):
    def budget(at_most, code, *flags, of="fp32"):
        claims = [{"text": "It fits", "metric": "memory_mib", "of": of, "at_most": at_most, "gate": True}]
        return run(tmp_path / f"{at_most}{of}{len(flags)}", *flags, code=code, grids=[8], claims=claims,
                   matrix={"precision": ["fp32", "fp16"]})

    kept, broken = timed(source=budget(100, 0)), timed(source=budget(0, 1))
    claim, = compare(kept, broken, "--out", tmp_path / "gate", code=1)["claims"]
    assert (claim["before"], claim["after"], claim["gate"]) == ("holds", "fails", True)
    assert ElementTree.parse(tmp_path / "gate/junit.xml").find(".//testcase[failure]").get("name") == "budget: It fits"
    assert "Budget: It fits: fails -> holds" in pyrobench("compare", broken, kept).stdout
    budget(0, 0, "--filter", "fp16")
    budget(100, 1, "--filter", "fp16", of="typo")


def test_names_stay_apart_in_any_letter_case_and_junit_stays_well_formed(tmp_path):
    names = ["Fast", "fast", "Été", "été", "odd\uffff"]
    folder = run(tmp_path, grids=[8], variants=[{"name": name} for name in names])
    assert len({name.casefold() for name in frames(folder)}) == len(names)
    compare(folder, folder, "--out", tmp_path / "gate")
    assert len(ElementTree.parse(tmp_path / "gate/junit.xml").findall(".//testcase")) == len(names)
    for frame in (folder / "frames").glob("*~*"):
        frame.rename(frame.with_name(frame.name.split("~")[0] + "_8x8x8_0003.png"))
    assert compare(folder, folder)["judged"] == len(names), "the names of release 1.0 still open"


def test_ab_adds_rounds_to_both_sides_and_guards_its_folder(tmp_path):
    out, scenario = tmp_path / "ab", scenario_file(tmp_path, grids=[8])
    pyrobench("ab", PROGRAM, scenario, "--out", out, "--until", 0.001, "--max-rounds", 3, "--threshold", 1e5, "--label", "a=b")
    assert [summary(out / side)["default"]["rounds"] for side in ("old", "new")] == ["3", "3"]
    assert [header(out / side)["labels"] for side in ("old", "new")] == [{}, {"a": "b"}]

    with locked(out / "new"):
        assert "in use" in pyrobench("ab", PROGRAM, scenario, "--out", out, "--force", code=2).stderr
    assert journal(out / "old") and journal(out / "new")

    blocker = tmp_path / "blocker"
    blocker.write_text(f'#!/bin/sh\n[ "$1" != run ] || mkdir -p "{out}/new/.report.html.partial"\nexec "{PROGRAM}" "$@"\n')
    blocker.chmod(0o755)
    assert "report.html" in pyrobench("ab", blocker, scenario, "--out", out, "--force", code=3).stderr
    assert not (out / "junit.xml").exists() and not (out / "compare.md").exists()
