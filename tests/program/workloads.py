"""What the tests of the user's own workloads share."""

import json

import numpy as np

from support import pyrobench

SCALE = """#version 460
layout(local_size_x = GROUP) in;
layout(push_constant) uniform Push { float a; int n; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i < n) y[i] += a * x[i];
}
"""
X = np.linspace(-1, 1, 1001, dtype=np.float32)


def scale(folder, source=SCALE, **members):
    """y += 2 x, against a file. Keys with dots in them change the scenario at that path."""
    folder.mkdir(exist_ok=True, parents=True)
    (folder / "scale.comp").write_text(source)
    np.save(folder / "x.npy", X)
    np.save(folder / "y.npy", 1 + 2 * X)
    scenario = {"name": "s", "measure": {"steps": 2, "rounds": 1}, "workload": {
        "parameters": {"N": len(X), "GROUP": 32},
        "resources": {"x": {"buffer": "float32", "shape": ["N"], "from": "x.npy"}, "y": {"buffer": "float32", "shape": ["N"], "fill": 1}},
        "dispatches": [{"source": "scale.comp", "threads": ["N"], "bind": {"X": "x", "y": "y"}, "values": {"a": 2, "n": "N"}}],
        "expect": {"y": {"file": "y.npy", "tolerance": 1e-6}}}}
    for path, value in members.items():
        *parents, key = [int(part) if part.isdigit() else part for part in path.split(".")]
        owner = scenario
        for parent in parents:
            owner = owner[parent]
        owner[key] = value
        if value is None:
            del owner[key]
    (folder / "s.json").write_text(json.dumps(scenario))
    return folder / "s.json"


def run_scale(folder, *arguments, code=0, env=None, **members):
    pyrobench("run", scale(folder, **members), "--out", folder / "run", *arguments, code=code, env=env)
    return folder / "run"
