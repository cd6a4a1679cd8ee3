"""What the tests of the built program share. They use the default Vulkan device."""

import contextlib
import csv
import fcntl
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PYROBENCH_BUILD", SOURCE / "build"))
PROGRAM = str(BUILD / "pyrobench")
STORED = SOURCE / "tests/data/format-1"
STORED_GPU = SOURCE / "tests/data/format-1-gpu"
RELEASED = SOURCE / "tests/data/format-1-ee1ddba"

# Whether this is `scripts/test --long`.
LONG = bool(os.environ.get("PYROBENCH_LONG_TESTS"))

# The environment in which times are counted and not measured; see fake_vulkan.cpp.
STEADY = {"LD_LIBRARY_PATH": str(BUILD / "fake_vulkan")}
# In place of "void main() {". It changes no result, and makes the kernel slow under STEADY.
MARK = "void main() {\n  if (gl_GlobalInvocationID.x == 0xDEADBEEFu) return;"
# Several suites run at a time, so lavapipe gains nothing by threads of its own, and waking them costs as much as a small dispatch.
os.environ.setdefault("LP_NUM_THREADS", "0")
# The other suites would count as a disturbance, and each round would be timed three times.
os.environ.setdefault("PYROBENCH_HOST_ROOT", str(BUILD / "quiet-host"))
# The tests may themselves run in a CI job, whose commit and summary are not theirs.
for variable in list(os.environ):
    if variable.startswith(("GITHUB_", "CI_", "BUILDKITE_", "CIRCLE_", "BUILD_SOURCE", "SYSTEM_PULLREQUEST", "GIT_", "CHANGE_ID")):
        del os.environ[variable]
os.environ.setdefault("PYROBENCH_CACHE", str(BUILD / "shader-cache"))

# For a long run that is not about the solver. A software device takes a quarter of the tuned kernels' time for these.
TEXTBOOK = {"solver_impl": "textbook"}
# For a test that is not about the pressure at all. Each worker compiles its kernels anew, and this solver has just one.
CHEAP = {"solver": "rbgs", "sweeps": 4, **TEXTBOOK}

# The capture of a test that is about the look.
JUDGED = {"steps": [3], "size": [48, 32]}

BLAST = {"center": [4, 1.5, 4], "radius": 1.4, "stop": 0.1, "fuel": 0.5, "temperature": 900,
         "velocity": [0, 2, 0], "noise": 1}


def pyrobench(*arguments, code=0, env=None, program=PROGRAM, timeout=600, **options):
    result = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, timeout=timeout,
                            env={**os.environ, **(env or {})}, **options)
    assert code is None or result.returncode == code, result.stdout + result.stderr
    return result


def as_a_user(installed, folder, *arguments, code=0):
    return pyrobench(*arguments, program=installed / "bin/pyrobench", cwd=folder, code=code, env={"PATH": "", "PYROBENCH_CACHE": "cache"})


def scenario_file(folder, **members):
    """A small blast, with `members` in place of its own."""
    scenario = {"name": "t", "grids": [12], "base": CHEAP, "scene": {"emitters": [BLAST]},
                "measure": {"start_step": 2, "steps": 1, "rounds": 1},
                "capture": {**JUDGED, "look": False}, **members}
    folder.mkdir(exist_ok=True)
    path = folder / "scenario.json"
    path.write_text(json.dumps(scenario))
    return path


def run(folder, *arguments, code=0, env=None, **members):
    """Runs scenario_file(**members), and returns the run's folder."""
    pyrobench("run", scenario_file(folder, **members), "--out", folder / "run", *arguments, code=code, env=env)
    return folder / "run"


def compare(*arguments, code=0):
    return json.loads(pyrobench("compare", *arguments, "--json", code=code).stdout)


def rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def summary(folder):
    return {row["variant"]: row for row in rows(folder / "summary.csv")}


def header(folder):
    return json.loads((folder / "run.json").read_text())


def journal(folder):
    return [json.loads(line) for line in (folder / "journal.jsonl").read_text().splitlines()]


def write_journal(folder, entries):
    (folder / "journal.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def children_of(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@contextlib.contextmanager
def locked(folder):
    """As if another pyrobench process were at work there."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def frames(folder):
    return {path.name: path.read_bytes() for path in (folder / "frames").iterdir()}


def edit(path, old, new):
    text = Path(path).read_text()
    assert text.count(old) == 1
    Path(path).write_text(text.replace(old, new))


def edit_json(path, **members):
    path.write_text(json.dumps({**json.loads(path.read_text()), **members}))


def relative_residual(rhs, pressure, walls=("y-",), solid=None):
    """In FP64, from the definition of the pressure equation."""
    p = pressure.astype(np.float64)
    solid = np.zeros(p.shape, bool) if solid is None else solid.astype(bool)
    laplacian = np.zeros_like(p)
    for axis, name in enumerate("zyx"):
        for shift, sign, edge in ((1, "-", 0), (-1, "+", -1)):
            neighbour = np.where(np.roll(solid, shift, axis), p, np.roll(p, shift, axis))
            face = (slice(None),) * axis + (edge,)
            neighbour[face] = p[face] if name + sign in walls else -p[face]
            laplacian += neighbour - p
    return np.linalg.norm((rhs - laplacian)[~solid]) / np.linalg.norm(rhs[~solid].astype(np.float64))


def compile_shader(sources, name, target):
    """Compiles the built shader of this file name from a copy of kernels/. False if the compiler refuses."""
    defines = {tag: define for axis in json.loads((SOURCE / "kernels/axes.json").read_text()).values() for tag, define in axis.items()}
    kernel, *tags, _ = name.split(".")
    command = ["glslc", "--target-env=vulkan1.2", "-O", "-I", sources, *(f"-D{defines[tag]}" for tag in tags),
               next(sources.glob(f"*/{kernel}.comp")), "-o", target]
    return subprocess.run(command, capture_output=True).returncode == 0


def shaders_of(kernel):
    return sorted(path.name for path in (BUILD / "shaders").glob(f"{kernel}.*spv"))


def planted(folder, kernel, old, new, within=None):
    """A folder for --shaders with `kernel` compiled after one edit, in its own file or `within`."""
    sources = shutil.copytree(SOURCE / "kernels", folder / "kernels")
    edit(sources / within if within else next(sources.glob(f"*/{kernel}.comp")), old, new)
    shaders = folder / "shaders"
    shaders.mkdir()
    for name in shaders_of(kernel):
        assert compile_shader(sources, name, shaders / name)
    return shaders


def slowed(folder, kernel, repeats, condition="true"):
    """The kernel with the same results, after useless work that no compiler can prove to be useless."""
    waste = f"""void main() {{
      uint waste = gl_GlobalInvocationID.x;
      for (int i = 0; {condition} && i < {repeats}; ++i) waste = waste * waste + gl_GlobalInvocationID.y + uint(i);
      if (waste == 0xDEADBEEFu) return;"""
    return planted(folder, kernel, "void main() {", waste)
