"""Measures what `capture` costs a program, how well a replay matches it, and what the gate then catches. It is for a GPU.

    python3 tests/program/capture_study.py PYROBENCH GUEST OUT [COMMAND...]

Without a command, the programs are the guest's frames with dispatches of several lengths.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

TURNS = 5
# Each has 300 dispatches in a frame, and runs for about two seconds on an H100.
GUESTS = {"short": {"SIZE": 1 << 18, "ROUNDS": 10, "FRAMES": 1200},
          "medium": {"SIZE": 1 << 20, "ROUNDS": 20, "FRAMES": 300},
          "long": {"SIZE": 1 << 20, "ROUNDS": 100, "FRAMES": 80}}
STOPWATCH = "import subprocess, sys, time; t = time.monotonic(); subprocess.run(sys.argv[1:], check=True); print(time.monotonic() - t)"


def environment_of(settings):
    return {name: str(value) for name, value in {"KERNELS": 6, "DISPATCHES": 300, **settings}.items()}


def measure_cost(program, command, environment, out):
    ways = {"alone": [], "timed": [program, "capture", "--top", "0", "--force", "--out", out / "timed", "--"],
            "copied": [program, "capture", "--top", "1", "--force", "--out", out / "timed", "--"]}
    seconds = {way: [] for way in ways}
    results = set()
    for _ in range(TURNS):
        for way, before in ways.items():
            *result, time = subprocess.run([*before, sys.executable, "-c", STOPWATCH, *command], env={**os.environ, **environment},
                                           capture_output=True, text=True, check=True).stdout.split()
            seconds[way].append(float(time))
            results.add(tuple(result))
    alone = statistics.median(seconds["alone"])
    print(f"{out.name}: {alone:.3f} s alone ({min(seconds['alone']):.3f} to {max(seconds['alone']):.3f});",
          *(f"{way} {statistics.median(seconds[way]) / alone - 1:+.1%};" for way in ways if way != "alone"),
          "the same result" if len(results) == 1 else "OTHER RESULTS")


def measure_replays(program, command, environment, out):
    subprocess.run([program, "capture", "--force", "--out", out / "lifted", "--", *command], env={**os.environ, **environment},
                   capture_output=True, check=True)
    with open(out / "lifted/kernels.csv", newline="") as file:
        for row in csv.DictReader(file):
            inside = float(row["median_ms"])
            replay = f"{float(row['replay_ms']) / inside - 1:+.1%}" if row["replay_ms"] else row["reason"]
            print(f"  {row['kernel']}: {float(row['percent']):.1f}% of the time, {1000 * inside:.1f} µs; replay {replay} {row['check']}")


def measure_gate(program, guest, out):
    """The third kernel has 300 rounds, and 9 more make it about 3% slower."""
    out.mkdir(parents=True)
    for names in (1, 0):
        scenario = out / f"names{names}.json"
        scenario.write_text(json.dumps({"name": "guest", "application": {
            "command": [guest, "frames"], "environment": environment_of({**GUESTS["long"], "FRAMES": 10, "NAMES": names})}}))
        for night, extra in enumerate([0, 0, 9, 0]):
            folder = out / f"names{names}-night{night}"
            code = subprocess.run([program, "nightly", out / f"store{names}", folder, scenario, *(["--accept"] if night == 0 else [])],
                                  env={**os.environ, "EXTRA": str(extra)}, capture_output=True).returncode
            verdict = folder / "gate/compare.json"
            reasons = json.loads(verdict.read_text())["cases"][0]["reasons"] if verdict.exists() else ""
            print(f"names {names}, night {night}, {extra} more rounds: exit {code}", reasons)


def main(program, guest, out, *command):
    programs = {"command": (command, {})} if command else {name: ([guest, "frames"], environment_of(each)) for name, each in GUESTS.items()}
    for name, (words, environment) in programs.items():
        measure_cost(program, words, environment, Path(out) / name)
        measure_replays(program, words, environment, Path(out) / name)
    if not command:
        measure_gate(program, guest, Path(out) / "gate")


if __name__ == "__main__":
    main(*sys.argv[1:])
