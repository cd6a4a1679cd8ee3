import os
import resource
import signal
import subprocess

import pytest

from support import (MARK, PROGRAM, STEADY, children_of, edit_json, frames, header, is_running, journal, planted, pyrobench, rows,
                     run, scenario_file, summary, wait_until, write_journal)

MEMBERS = {"matrix": {"solver": ["sor", "vcycle"]}, "measure": {"start_step": 2, "steps": 2, "rounds": 2}}


def start(tmp_path, *arguments, stderr=subprocess.DEVNULL):
    """Starts a run, and returns it with its first worker once that has finished one case."""
    process = subprocess.Popen([PROGRAM, "run", scenario_file(tmp_path, **MEMBERS), "--out", tmp_path / "run", *arguments],
                               stdout=subprocess.DEVNULL, stderr=stderr)
    log = tmp_path / "run/journal.jsonl"
    wait_until(lambda: log.exists() and log.stat().st_size > 0)
    return process, wait_until(lambda: children_of(process.pid))[0]


def assert_resumes(tmp_path):
    log = tmp_path / "run/journal.jsonl"
    kept = log.read_text().rpartition("\n")[0]
    pyrobench("run", tmp_path / "scenario.json", "--out", tmp_path / "run", "--resume")
    assert log.read_text().startswith(kept)
    measured = [(entry["case"], entry.get("round", {}).get("number", 0)) for entry in journal(tmp_path / "run")]
    assert sorted(measured) == [(f"t/{name}/12x12x12", number) for name in ("sor", "vcycle") for number in (0, 1, 2)]


@pytest.mark.parametrize("stop, code", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_leaves_no_worker_and_resumes(tmp_path, stop, code):
    process, worker = start(tmp_path)
    os.kill(worker, signal.SIGSTOP)
    assert "in use" in pyrobench("run", "--resume", "--out", tmp_path / "run", code=2).stderr
    process.send_signal(stop)
    assert process.wait() == code
    wait_until(lambda: not is_running(worker))
    assert "unfinished" in pyrobench("report", tmp_path / "run", "--out", tmp_path / "r.html", code=2).stderr
    with open(tmp_path / "run/journal.jsonl", "a") as log:
        log.write('{"case": "t/sor/12x')
    assert_resumes(tmp_path)


def test_a_full_disk_loses_nothing(tmp_path):
    process, _ = start(tmp_path, stderr=subprocess.PIPE)
    # Only now, and not for the worker: a newer lavapipe keeps its device memory in a file.
    room = (tmp_path / "run/journal.jsonl").stat().st_size + 50
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (room, room))
    message = process.communicate()[1].decode()
    assert process.returncode == 3 and "journal.jsonl" in message and "--resume" in message
    assert_resumes(tmp_path)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGSTOP])
def test_a_crashed_or_hung_worker_is_retried(tmp_path, stop):
    process, worker = start(tmp_path, "--hang-timeout", "4")
    os.kill(worker, stop)
    assert process.wait() == 0
    assert_resumes(tmp_path)


def test_a_case_that_keeps_hanging_fails_alone(tmp_path):
    shaders = planted(tmp_path, "jacobi", "void main() {", MARK)
    members = {"matrix": {"solver": ["jacobi", "vcycle"]}, "env": {**STEADY, "FAKE_VULKAN_HANG": "0"}}
    flags = ("--shaders", shaders)
    cases = summary(run(tmp_path, *flags, code=3, **members))
    assert (cases["jacobi"]["status"], cases["vcycle"]["status"]) == ("failed", "ok")
    assert "hung" in cases["jacobi"]["reason"] and cases["jacobi"]["frame_ms"] == ""
    folder = run(tmp_path, *flags, "--resume", code=3, **members)
    assert sum("setback" in entry for entry in journal(folder)) == 2


def test_a_finished_run_is_changed_only_when_asked(tmp_path):
    folder = run(tmp_path)
    scenario = tmp_path / "scenario.json"
    assert "--force" in pyrobench("run", scenario, "--out", folder, code=2).stderr
    assert "sweeps: 4 -> 3" in pyrobench("run", scenario, "--set", "sweeps=3", "--out", folder, "--resume", code=2).stderr
    assert "no run to resume" in pyrobench("run", "--resume", "--out", tmp_path / "typo", code=2).stderr
    pyrobench("run", "--resume", "--rounds", 2, "--grid", 12, "--out", folder)
    assert summary(folder)["default"]["rounds"] == "2"

    edit_json(folder / "run.json", device={"name": "Other GPU"}, build={"version": "0.1"})
    refusal = pyrobench("run", scenario, "--out", folder, "--resume", code=2).stderr
    assert "Other GPU" in refusal and "the build" in refusal

    for own in (folder / "notes.txt", folder / "frames/mine.png"):
        own.write_text("mine")
    pyrobench("run", scenario, "--grid", 8, "--out", folder, "--force")
    assert {path.name for path in (folder / "frames").iterdir()} == {"mine.png", "default_8x8x8_0003.png"}
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_target_of_rounds_that_was_a_mistake_can_be_lowered(tmp_path):
    folder = run(tmp_path, "--rounds", 3)
    scenario = header(folder)["scenario"]
    edit_json(folder / "run.json", scenario={**scenario, "measure": {**scenario["measure"], "rounds": 300}})
    pyrobench("run", "--resume", "--rounds", 2, "--out", folder)
    assert summary(folder)["default"]["rounds"] == "3" and header(folder)["scenario"]["measure"]["rounds"] == 3


def test_until_adds_rounds_to_the_noisy_cases_alone_and_resumes(tmp_path):
    folder = run(tmp_path, **MEMBERS)
    entries = journal(folder)
    for entry in entries:
        if times := entry.get("round"):
            ms = 10 * times["number"] if "sor" in entry["case"] else 10
            times.update({key: [ms, ms] for key in times if key.endswith("_ms")})
    write_journal(folder, entries)
    for cap in (3, 4):
        printed = pyrobench("run", "--resume", "--until", 1, "--max-rounds", cap, "--out", folder).stdout
        assert {name: case["rounds"] for name, case in summary(folder).items()} == {"sor": str(cap), "vcycle": "2"}
        assert "1 case got more rounds" in printed and "--max-rounds was too few" in printed


def test_resume_repairs_frames(tmp_path):
    folder = run(tmp_path, **MEMBERS)
    intact = frames(folder)
    first, second = (folder / "frames").iterdir()
    first.unlink()
    second.write_bytes(second.read_bytes()[:99])
    assert pyrobench("run", "--resume", "--out", folder).stderr.count("capturing the case again") == 2
    assert frames(folder) == intact and summary(folder)["sor"]["rounds"] == "2"


@pytest.mark.long
def test_a_tuning_worker_that_is_killed_once_fails_no_shape(tmp_path):
    process = subprocess.Popen([PROGRAM, "tune", scenario_file(tmp_path), "--kernel", "^raymarch$", "--out", tmp_path / "tuned"],
                               stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    log = tmp_path / "tuned/trials.jsonl"
    wait_until(lambda: log.exists() and log.read_text().count("\n") > 1)
    os.kill(wait_until(lambda: children_of(process.pid))[0], signal.SIGKILL)
    assert process.wait() == 0
    assert "failed" not in {trial["status"] for trial in rows(tmp_path / "tuned/trials.csv")}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("command", ["merge", "verify"])
def test_a_command_that_waits_can_be_stopped(tmp_path, command, stop):
    # Reading from this blocks, as a driver does while it compiles.
    stuck = tmp_path / ("run.json" if command == "merge" else "profile.json")
    os.mkfifo(stuck)
    arguments = (tmp_path, "--out", tmp_path / "out") if command == "merge" else ("--profile", stuck)
    process = subprocess.Popen([PROGRAM, command, *arguments])
    with open(stuck, "w"):
        process.send_signal(stop)
        assert process.wait(60) == 130
