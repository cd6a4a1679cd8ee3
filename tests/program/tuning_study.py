"""Times tuning and the other work that a user waits for, from empty caches. It is for a GPU.

    python3 tests/program/tuning_study.py PYROBENCH OUT [PART...]
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

from support import SOURCE, rows
from workloads import buffer, glsl, workload_file

PRODUCT = SOURCE / "examples/matrix_product.json"
AXES = ("--set=THREADS=4,8,12,16,20,24,32", "--set=PER_THREAD=1,2,3,4,5,6,8", "--set=DEPTH=4,8,12,16,24,32")
EXPLAINED = ("--grid=256", "--filter=/tuned/")


def million(out):
    """The product, with a million combinations. The shader does not use SPARE, and the search has to find that out."""
    scenario = json.loads(PRODUCT.read_text())
    scenario["workload"]["parameters"]["SPARE"] = 1
    scenario["workload"]["dispatches"][0]["source"] = str(PRODUCT.with_suffix(".comp"))
    ranges = {"THREADS": (4, 32), "PER_THREAD": (1, 8), "DEPTH": (4, 64), "SPARE": (1, 71)}
    scenario["matrix"] = {name: {"from": first, "to": last, "step": 1} for name, (first, last) in ranges.items()}
    out.mkdir(parents=True)
    (out / "million.json").write_text(json.dumps(scenario))
    return out / "million.json"


def seconds_of(program, out, *arguments):
    caches = {"PYROBENCH_CACHE": str(out / "cache"), "__GL_SHADER_DISK_CACHE_PATH": str(out / "cache"), "XDG_CACHE_HOME": str(out / "cache")}
    (out / "cache").mkdir(parents=True)
    start = time.monotonic()
    with open(out / "log", "w") as log:
        subprocess.run([program, *map(str, arguments)], env={**os.environ, **caches}, stdout=log, stderr=log, check=True)
    return time.monotonic() - start


def tune(program, out, scenario, *flags):
    seconds = seconds_of(program, out, "tune", scenario, "--out", out / "tuned", *flags)
    trials = [row for row in rows(out / "tuned/trials.csv") if row["phase"] == "search"]
    best = min((row for row in trials if row["status"] == "ok"), key=lambda row: float(row["ms"]))
    return f"{len(trials)} trials in {seconds:.1f} s, {len(trials) / seconds:.1f} a second; {best['case']} takes {best['ms']} ms"


def first_table(program, out):
    source = glsl("layout(binding = 0) readonly buffer X { float x[]; };"
                  "layout(binding = 1) writeonly buffer Y { float y[]; };\ny[i] = 2 * x[i];", "GROUP")
    scenario = workload_file(out, {"scale.comp": source}, {"x": buffer("float32", 1 << 20, random=1), "y": buffer("float32", 1 << 20)},
                             {"parameters": {"GROUP": 256}}, {"matrix": {"GROUP": [64, 128, 256]}, "measure": {}, "capture": {}}, threads=1 << 20)
    return f"{seconds_of(program, out, 'run', scenario, '--out', out / 'run'):.1f} s"


def first_trial(program, out):
    seconds = seconds_of(program, out, "tune", million(out), "--out", out / "tuned", "--trials", 2)
    return f"{seconds:.1f} s with its finals; the largest process took {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024:.0f} MiB"


PARTS = {"two trials of a million": first_trial,
         "product": lambda program, out: tune(program, out, PRODUCT, "--budget", 30, *AXES),
         "a million in a minute": lambda program, out: tune(program, out, million(out), "--budget", 60),
         "first table": first_table,
         "article": lambda program, out: f"{seconds_of(program, out, 'run', 'article', '--out', out / 'run'):.1f} s",
         "explain": lambda program, out: f"{seconds_of(program, out, 'explain', 'article', *EXPLAINED, '--out', out / 'why'):.1f} s",
         "verify": lambda program, out: f"{seconds_of(program, out, 'verify'):.1f} s"}


def main(program, out, *parts):
    for name in parts or PARTS:
        print(f"{name}: {PARTS[name](program, Path(out) / name)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
