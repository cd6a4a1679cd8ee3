#!/usr/bin/env python3
"""Stands in for pyrobench on a quiet GPU: the real program's results, with every time set to $MS."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path


def copy_as_gpu_run(measured, out, ms, spread=0, slow_pass=None, sensors=False):
    """Times become `ms` in the middle round, and `spread` more in each next one. `slow_pass` takes twice as long."""
    shutil.copytree(measured, out, dirs_exist_ok=True)
    header = json.loads((out / "run.json").read_text())
    header["id"] = uuid.uuid4().hex
    header["time"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    header["device"]["type"] = "discrete"
    (out / "run.json").write_text(json.dumps(header))
    entries = [json.loads(line) for line in (out / "journal.jsonl").read_text().splitlines()]
    rounds = [entry["round"] for entry in entries if "round" in entry]
    for i, times in enumerate(rounds, start=-(len(rounds) // 2)):
        if sensors:
            times["telemetry"].pop("busy_cores")
        else:
            times.pop("telemetry", None)
        times.pop("iterations", None)
        times.update({key: [ms + spread * i] for key in times if key.endswith("_ms")})
        for each in times["passes"]:
            each["ms"] *= 2 if each["pass"] == slow_pass else 1
    (out / "journal.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return out


def main():
    program, arguments = os.environ["REAL_PYROBENCH"], sys.argv[1:]
    if arguments[0] != "run":
        os.execv(program, [program, *arguments])

    # Each command is measured once, whichever test gives it. Its last word is the folder, which lies beside the scenario.
    out = Path(arguments[-1])
    command = repr(arguments).replace(str(out.parent / "scenario.json"), (out.parent / "scenario.json").read_text()).replace(str(out), "")
    measured = out.parents[1] / hashlib.sha1(command.encode()).hexdigest()
    status = 0 if measured.exists() else subprocess.call([program, *arguments[:-1], measured])
    if measured.exists():
        copy_as_gpu_run(measured, out, float(os.environ["MS"]))
    return status


if __name__ == "__main__":
    sys.exit(main())
