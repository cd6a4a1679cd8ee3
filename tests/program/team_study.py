"""Times `ab --base` and `bisect` on a repository of 33 commits, of which one slows a kernel by 3%. It is for a GPU.

    python3 tests/program/team_study.py PYROBENCH OUT [CULPRIT...]

The suite is two of the examples and a kernel of arithmetic. Each command starts with an empty cache of shaders.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from repositories import Repository
from support import SOURCE

SUITE = ["bench/blur.json", "bench/radix_sort.json", "bench/shade.json"]
# The loop only takes time, so its length does not change the output. The commit's number makes each one compile anew.
SHADE = """#version 460
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X {{ float x[]; }};
layout(binding = 1) writeonly buffer Y {{ float y[]; }};
void main() {{
  uint i = gl_GlobalInvocationID.x, noise = i + {commit};
  for (uint turn = 0; turn < {turns}; ++turn) noise = noise * noise + i;
  y[i] = noise == 0xDEADBEEFu && x[i] > 9 ? 0 : 2 * x[i];
}}
"""


def make_history(folder, culprit):
    studio = Repository(folder, [])
    buffer = {"buffer": "float32", "shape": [1 << 22]}
    studio.write("bench/shade.json", json.dumps({"name": "shade", "workload": {
        "resources": {"x": {**buffer, "random": 1}, "y": buffer},
        "dispatches": [{"source": "shade.comp", "threads": [1 << 22], "bind": {"x": "x", "y": "y"}}]}}))
    for name in ("blur.json", "blur.comp", "radix_sort.json", "radix_sort.comp"):
        shutil.copy(SOURCE / "examples" / name, folder / "bench")
    commits = []
    for number in range(33):
        studio.write("bench/shade.comp", SHADE.format(commit=number + 1, turns=2064 if number >= culprit else 2000))
        commits.append(studio.commit(f"Commit {number}"))
    return studio, commits


def timed(program, studio, *arguments):
    cache = studio.folder.parent / f"cache-{time.monotonic_ns()}"
    start = time.monotonic()
    result = subprocess.run([program, *map(str, arguments), "--json"], cwd=studio.folder, capture_output=True, text=True,
                            env={**os.environ, "PYROBENCH_CACHE": str(cache), "__GL_SHADER_DISK_CACHE_PATH": str(cache)})
    print(f"{arguments[0]}: {time.monotonic() - start:.1f} s, exit {result.returncode}", "" if result.stdout else result.stderr, end="; ")
    return json.loads(result.stdout)


def main(program, out, *culprits):
    for culprit in map(int, culprits or [21]):
        folder = Path(out).resolve() / f"culprit{culprit}"
        studio, commits = make_history(folder / "repository", culprit)
        for base in (culprit, culprit - 1):
            result = timed(program, studio, "ab", "--base", commits[base], *SUITE, "--out", folder / f"ab{base}")
            print(len(result["cases"]), "cases,", result["verdict"],
                  [(case["case"], case["reasons"]) for case in result["cases"] if case["verdict"] != "unchanged"])
        found = timed(program, studio, "bisect", commits[0], "HEAD", *SUITE)
        print("RIGHT" if found["commit"] == commits[culprit] else "WRONG", found["reason"],
              [(commits.index(step["commit"]), step["verdict"]) for step in found["steps"]])


if __name__ == "__main__":
    main(*sys.argv[1:])
