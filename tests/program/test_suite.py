"""Several scenarios make one run, and the other commands take its folder."""

import json
import shutil

import pytest

from repositories import SLOWDOWN, Repository, scenario
from support import PROGRAM, STEADY, compare, header, pyrobench, rows, scenario_file


@pytest.fixture
def studio(tmp_path):
    return Repository(tmp_path / "studio", ["blur", "scan"])


def cases_in(folder):
    return [row["case"] for row in rows(folder / "summary.csv")]


def test_a_suite_is_resumed_sharded_merged_and_compared(studio, tmp_path):
    whole, merged = tmp_path / "whole", tmp_path / "merged"
    assert "2 scenarios with 3 cases: 1 unchecked, 2 pass" in studio.pyrobench("run", *studio.suite, "--out", whole).stdout
    (whole / "scan/journal.jsonl").write_text("")
    assert "unfinished" in pyrobench("report", whole, "--out", tmp_path / "page.html", code=2).stderr
    studio.pyrobench("run", "--resume", "--rounds", 3, "--out", whole)
    assert [row["rounds"] for row in rows(whole / "summary.csv")] == ["3"] * 3
    assert "other scenarios" in studio.pyrobench("run", studio.suite[0], "--resume", "--out", whole, code=2).stderr

    studio.edit("scan", *SLOWDOWN)
    for shard in (1, 2):
        studio.pyrobench("run", *studio.suite, "--shard", f"{shard}/2", "--out", tmp_path / f"shard{shard}")
    assert cases_in(tmp_path / "shard2") == ["blur/narrow", "scan/wide"], "not every scenario starts at the first shard"
    pyrobench("merge", tmp_path / "shard1", tmp_path / "shard2", "--out", merged)
    assert cases_in(merged) == cases_in(whole) == ["blur/wide", "blur/narrow", "scan/wide"]
    result = compare(whole, merged, code=1)
    assert [case["verdict"] for case in result["cases"]] == ["unchanged", "unchanged", "regressed"] and result["new"]["run"] == str(merged)
    assert "is missing" in compare(whole, merged / "blur", code=1)["cases"][2]["reasons"][0]
    assert compare(whole / "blur", merged)["cases"][2]["verdict"] == "new"


def test_one_wrong_scenario_fails_the_suite_and_the_others_still_run(studio, tmp_path):
    studio.edit("blur", "FACTOR * x[i]", "GROUP * x[i]")
    result = json.loads(studio.pyrobench("run", *studio.suite, "--out", tmp_path / "run", "--json", code=1).stdout)
    assert [(case["status"], case["check"] == "fail") for case in result["cases"]] == [("ok", False), ("ok", True), ("ok", False)]


def test_force_replaces_a_suite_and_nothing_else(studio, tmp_path):
    out = tmp_path / "out"
    studio.pyrobench("run", studio.suite[1], "--out", out / "scan")
    assert "no part of a suite" in studio.pyrobench("run", *studio.suite, "--out", out, "--force", code=2).stderr
    shutil.rmtree(out)
    studio.pyrobench("run", *studio.suite, "--out", out)
    (out / "blur/notes.txt").write_text("mine")
    assert "already holds a run" in studio.pyrobench("run", *studio.suite, "--out", out, code=2).stderr
    studio.pyrobench("run", studio.suite[1], "--out", out, "--force")
    assert [path.name for path in out.glob("blur/*")] == ["notes.txt"] and not (out / "scan").exists() and cases_in(out) == ["scan/wide"]
    studio.pyrobench("run", *studio.suite, "--filter", "narrow", "--out", out, "--force")
    assert cases_in(out) == ["blur/narrow"] and not (out / "run.json").exists()


@pytest.mark.parametrize("name, cause", [("BLUR", "needs its own name"), ("summary.csv", "cannot end in .csv"), ("missing", "missing.comp")])
def test_a_bad_scenario_stops_the_suite_before_anything_runs(studio, tmp_path, name, cause):
    studio.write("bench/other.json", scenario(name))
    assert cause in studio.pyrobench("run", *studio.suite, "bench/other.json", "--out", tmp_path / "out", code=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_suite_may_mix_workloads_and_meet_an_older_program(studio, tmp_path):
    explosion, out = scenario_file(tmp_path, measure={"start_step": 1, "steps": 1, "rounds": 1, "until": 0}), tmp_path / "ab"
    suite = (explosion, studio.folder / studio.suite[1], "--grid", 4)
    pyrobench("ab", PROGRAM, *suite, "--out", out, env={**STEADY, "GITHUB_SHA": "1a2b"})
    assert cases_in(out / "old") == cases_in(out / "new") == ["t/default/4x4x4", "scan/wide"]
    assert [header(out / side / "scan")["labels"] for side in ("old", "new")] == [{}, {"commit": "1a2b"}]
    pyrobench("nightly", "--accept", tmp_path / "store", tmp_path / "night", *suite, "--threshold", 2, env=STEADY)
    assert [header(tmp_path / "night" / name)["scenario"]["measure"]["until"] for name in ("t", "scan")] == [0, 2]
    assert [bool(row["pressure_ms"]) for row in rows(tmp_path / "night/history.csv")] == [True, False]
