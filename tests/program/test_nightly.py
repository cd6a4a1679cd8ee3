import json
import os
import random
import resource
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from support import (PROGRAM, SOURCE, STORED_GPU, children_of, compare, edit_json, header, is_running, locked, planted, rows, scenario_file,
                     wait_until)


class Nightly:
    """Calling it runs one night on a quiet GPU, and gives the exit code and the nights in the baseline."""

    def __init__(self, folder):
        self.store, self.out, self.report = folder / "store", folder / "tonight", folder / "summary.md"
        self.scenario = scenario_file(folder, grids=[8], matrix={"precision": ["fp32", "fp16"]})

    def start(self, *arguments, accept=False, ms=10, rounds=2, env=None, **options):
        self.report.write_text("")
        command = [PROGRAM, "nightly", *(["--accept"] * accept), self.store, self.out, self.scenario,
                   "--rounds", str(rounds), "--max-rounds", str(rounds), *arguments]
        environment = {**os.environ, "PYROBENCH": SOURCE / "tests/program/steady_pyrobench.py", "REAL_PYROBENCH": PROGRAM,
                       "MS": str(ms), "GITHUB_STEP_SUMMARY": self.report, **(env or {})}
        return subprocess.Popen(command, env=environment, text=True, **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, **options})

    def finish(self, process):
        self.printed = process.communicate()[0]
        self.summary = self.report.read_text()
        return process.returncode, len(list(self.store.glob("baseline/*")))

    def __call__(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))


@pytest.fixture
def night(tmp_path):
    return Nightly(tmp_path)


def test_the_baseline_is_five_nights_after_an_accept(night, tmp_path):
    assert night() == (2, 0) and "--accept" in night.summary
    assert night(accept=True) == (0, 1)
    # The FP16 case fails, for a binding that it is not given. The comparison must still be made.
    broken = planted(tmp_path, "react", "binding = 4", "binding = 4 + 5 * FIELD_HALF")
    assert night("--shaders", broken) == (1, 1) and "is failed" in night.summary
    assert [night() for _ in range(5)] == [(0, 2), (0, 3), (0, 4), (0, 5), (0, 5)]
    assert [night(ms=ms) for ms in (10.06, 10.12)] == [(0, 5), (1, 5)], "a creep adds up"
    assert night("--threshold", "2", "--no-frames", ms=10.12) == (0, 5)
    assert night("--grid", "1") == (2, 5) and not (night.out / "gate/junit.xml").exists()
    assert night(accept=True, ms=12) == (0, 1) and "+20.0%" in night.summary
    assert [line for line in night.summary.splitlines() if line.startswith("#")] == [
        "## pyrobench: accepted as the first night of a new baseline"]
    assert (night.out / "trend.html").exists() and len(list(night.store.glob("replaced-*/*"))) == 5


def test_only_unchanged_nights_join_the_baseline(night):
    night(accept=True)
    assert night(ms=8) == (0, 1) and "improved" in night.summary and "stays out of the baseline" in night.summary
    assert "::warning" not in night.printed
    assert night("--set", "scene.dt=0.01") == (4, 1) and "No time was judged" in night.summary.splitlines()[0]
    assert "::warning title=pyrobench::The night is inconclusive" in night.printed
    assert night(ms=10.2) == (1, 1)


def test_each_case_has_five_nights_of_its_own(night):
    def nights_of_cases():
        return [len(compare(path, path)["cases"]) for path in sorted(night.store.glob("baseline/*"))]

    assert night("--filter", "fp32", accept=True) == (0, 1) and "uncertain" not in night.summary
    assert night() == (0, 2) and "1 new" in night.summary and "New in the baseline: t/fp16" in night.summary
    assert night("--filter", "fp16", ms=12, accept=True) == (0, 3) and nights_of_cases() == [1, 1, 1]
    assert night(ms=12) == (1, 3) and "1 regressed, 1 unchanged" in night.summary
    assert [night("--filter", "fp32")[1] for _ in range(4)] == [4, 5, 6, 6] and "1 case of the baseline did not run" in night.summary
    assert night("--filter", "fp16", ms=12) == (0, 7)
    (min(night.store.glob("baseline/*/stored-cases.json"))).write_text("{")
    assert night(accept=True) == (0, 1) and len(list(night.store.glob("replaced-*/*"))) == 7


def test_a_case_whose_baseline_is_damaged_does_not_pass_as_new(night):
    night("--filter", "fp32", accept=True)
    night("--filter", "fp16", accept=True)
    (max(night.store.glob("baseline/*")) / "journal.jsonl").write_text("x\n")
    assert night() == (4, 2) and "damaged" in night.summary


@pytest.mark.parametrize("default", [pytest.param("main", marks=pytest.mark.long), "develop"])
def test_a_branch_changes_only_its_own_baseline(night, default):
    own, release = {"GITHUB_REF_NAME": default}, {"GITHUB_REF_NAME": "release"}
    fork = {"CI_COMMIT_REF_NAME": default, "CI_MERGE_REQUEST_IID": "7"}
    night(accept=True, env=own)
    assert night(env=fork) == (0, 1) and "which this night does not change" in night.summary
    assert night("--grid", "8,4", env=fork) == (0, 1) and "not gated until" in night.summary
    assert night("--filter", "fp16", ms=12, accept=True, env=release) == (0, 3) and "on release only" in night.summary
    assert night(ms=12, env=release) == (1, 3) and "1 regressed, 1 unchanged" in night.summary
    assert night(ms=12, env=own)[0] == 1 and "2 regressed" in night.summary
    assert [row["branch"] for row in rows(night.out / "history.csv")] == [default] * 4


def test_a_scenario_is_renamed_with_its_baseline_and_history(night):
    night(accept=True)
    renamed = ("--set", "name=u")
    assert night(*renamed, "--rename", "t=v")[0] == 2 and "no case is called v" in night.summary
    assert night("--grid", "4", "--rename", "6x6x6=4x4x4")[0] == 2 and "the baseline has no case 6x6x6" in night.summary
    assert night(*renamed, "--rename", "t=u", ms=12) == (1, 1) and "2 regressed" in night.summary
    assert night(*renamed, "--rename", "t=u") == (0, 2), "it may stay in a script"
    assert [row["case"] for row in rows(night.out / "history.csv")] == ["u/fp32/8x8x8", "u/fp16/8x8x8"] * 3
    assert night(*renamed, "--drop", "fp16", ms=12) == (1, 2) and "2 regressed" in night.summary, "a case that still runs stays gated"


def test_each_series_keeps_its_own_sixty_nights(night):
    night(accept=True)
    first, = night.store.glob("nights/*")
    for number in range(60):
        for part, labels in enumerate([{}, {"branch": f"feature-{number}"}]):
            edit_json(shutil.copytree(first, first.parent / f"20200101T00000{part}.{number:09}") / "run.json", id=f"{part}-{number}", labels=labels)
    night()
    night(env={"GITHUB_REF_NAME": "another"})
    branches = [header(path)["labels"].get("branch") for path in sorted(night.store.glob("nights/*"))]
    assert (branches.count(None), len(branches)) == (60, 120) and "feature-0" not in branches and first.exists()


def test_a_run_with_no_case_that_is_ok_is_not_accepted(night):
    hot = ("--filter", "fp16", "--set", "scene.combustion.heat=1e6")
    assert night(*hot, accept=True) == (3, 0) and "not accepted" in night.summary


def test_a_night_has_the_commit_and_runs_until_the_threshold(night):
    environment = {"GITHUB_SHA": "1a2b", "GITHUB_REF_NAME": "main"}
    assert night("--label", "branch=mine", "--threshold=3", accept=True, rounds=1, env=environment) == (0, 1) and "more --rounds" in night.summary
    assert header(night.out)["labels"] == {"commit": "1a2b", "branch": "mine"}
    assert header(night.out)["scenario"]["measure"]["until"] == 3


def test_a_full_store_keeps_its_baseline(night):
    night(accept=True)
    kept = sorted(night.store.glob("*/*"))
    for accept in (True, False):
        (night.out / "summary.csv").touch()
        process = night.start(accept=accept)
        # Only now, so that the run itself can write.
        wait_until(lambda: not (night.out / "summary.csv").exists())
        wait_until(lambda: children_of(process.pid))
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1000, 1000))
        assert night.finish(process) == (3, 1) and "cannot write" in night.summary
        assert sorted(night.store.glob("*/*")) == kept


def test_a_damaged_night_is_skipped(night):
    night(accept=True)
    night()
    for part in ("nights", "baseline"):
        (min(night.store.glob(f"{part}/*")) / "journal.jsonl").write_text("x\n")
    assert night()[0] == 0 and night.printed.count("is skipped") == 2 and (night.out / "trend.html").exists()


def test_a_night_waits_for_the_store_and_leaves_it_free_while_it_runs(night):
    night(accept=True)
    with locked(night.store):
        process = night.start(rounds=500, env={"PYROBENCH": PROGRAM})
        wait_until(lambda: not (night.out / "summary.csv").exists())
        time.sleep(0.5)
        assert process.poll() is None and not children_of(process.pid)
    wait_until(lambda: "\0run\0" in "".join(Path(f"/proc/{child}/cmdline").read_text() for child in children_of(process.pid)))
    with locked(night.store):
        assert process.poll() is None
    process.terminate()
    assert night.finish(process) == (130, 1)


def test_it_needs_no_path_to_its_own_output(night):
    # As under systemd.
    reader, writer = socket.socketpair()
    with reader, writer:
        assert night(accept=True, env={"GITHUB_STEP_SUMMARY": ""}, stdout=writer) == (0, 1)
        assert b"accepted" in reader.recv(1 << 20)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_nightly_stops_its_run(night, stop):
    process = night.start(rounds=500, env={"PYROBENCH": PROGRAM})
    wait_until((night.out / "journal.jsonl").exists)
    child, = children_of(process.pid)
    process.send_signal(stop)
    assert night.finish(process) == (130, 0) and not is_running(child)


def test_a_kill_at_any_moment_leaves_a_store_that_works(night):
    night(accept=True)
    chance = random.Random(1)
    for attempt in range(12):
        before = set(night.store.glob("nights/*"))
        process = night.start(accept=attempt % 2 == 0)
        while process.poll() is None and not (night.store / ".incoming").exists() and set(night.store.glob("nights/*")) == before:
            pass
        time.sleep(chance.expovariate(100))
        process.kill()
        process.communicate()
        assert night()[0] == 0 and "is skipped" not in night.printed


def test_a_change_that_was_killed_halfway_is_finished(night):
    night(accept=True, ms=12)
    new = shutil.copytree(night.store / "baseline", night.store.parent / "new")
    night(accept=True)
    old, = night.store.glob("baseline/*")
    for name in (old.name, "one that has already gone"):
        (night.store / ".pending/retired" / name).mkdir(parents=True)
    new.rename(night.store / ".pending/baseline")
    assert night(ms=12) == (0, 2) and list(night.store.glob(f"replaced-*/{old.name}/run.json"))


@pytest.mark.parametrize("old_is_moved", [False, True])
def test_an_accept_of_version_1_that_was_killed_between_its_moves_is_finished(night, old_is_moved):
    night(accept=True, ms=12)
    new = shutil.copytree(night.store / "baseline", night.store.parent / "new")
    night(accept=True)
    new.rename(night.store / ".accepted")
    if old_is_moved:
        (night.store / "baseline").rename(night.store / "replaced-1")
    assert night(ms=12) == (0, 2)


def test_a_released_store_keeps_working(night, tmp_path):
    for part in ("baseline", "nights"):
        shutil.copytree(STORED_GPU / "run", night.store / part / "20260101T000000.000000000")
    replay = tmp_path / "replay"
    replay.write_text(f'#!/bin/sh\n[ "$1" = run ] || exec "{PROGRAM}" "$@"\n'
                      f'exec "{PROGRAM}" merge "{STORED_GPU}/run" --force --out "{night.out}"\n')
    replay.chmod(0o755)
    assert night(env={"PYROBENCH": replay})[0] == 0
    assert json.loads((night.out / "gate/compare.json").read_text())["judged"] == 3
