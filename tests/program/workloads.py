"""What the tests of the user's own workloads share."""

import json

import numpy as np

from support import pyrobench, summary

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


def buffer(kind, *shape, **contents):
    return {"buffer": kind, "shape": list(shape), **contents}


def image(kind, *shape, **contents):
    return {"image": kind, "shape": list(shape), **contents}


def glsl(text, group=64):
    """A shader in which `i` is the thread's number. The last line of the text is the body of its main()."""
    declarations, _, body = text.rpartition("\n")
    return f"#version 460\n{declarations}\nlayout(local_size_x = {group}) in;\nvoid main() {{ uint i = gl_GlobalInvocationID.x; {body} }}\n"


def workload_file(folder, files, resources, workload=None, scenario=None, **dispatch):
    """Writes the files, and a scenario with one dispatch of the first. Each resource is bound under its own name, unless `bind` says otherwise."""
    for name, contents in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
    dispatch = {"source": next(iter(files)), "threads": 64, "bind": {name: name for name in resources}, **dispatch}
    workload = {"resources": resources, "dispatches": [{key: value for key, value in dispatch.items() if value is not None}], **(workload or {})}
    (folder / "s.json").write_text(json.dumps({"name": "s", "measure": {"steps": 1, "rounds": 1}, "capture": {"fields": True}, "workload": workload,
                                               **(scenario or {})}))
    return folder / "s.json"


def outputs(folder, *arguments, env=None, flags=("--validate",), **options):
    """What the frame of workload_file() leaves in each resource that it writes."""
    pyrobench("run", workload_file(folder, *arguments, **options), "--out", folder / "run", "--force", *flags, env=env)
    row = summary(folder / "run")["default"]
    assert row["status"] == "ok", row["reason"]
    return {path.stem: np.load(path) for path in (folder / "run/fields/default").glob("*.npy")}


def refusal(folder, *arguments, **options):
    error = pyrobench("run", workload_file(folder, *arguments, **options), "--out", folder / "refused", code=2).stderr
    assert not (folder / "refused").exists()
    return error


def why_skipped(folder, *arguments, env=None, flags=(), **options):
    pyrobench("run", workload_file(folder, *arguments, **options), "--out", folder / "run", "--force", *flags, env=env, code=None)
    row = summary(folder / "run")["default"]
    assert row["status"] == "skipped"
    return row["reason"]


def several_sizes(folder):
    """A group of 96 suits the small size, and one of 128 the large. Each is a thousand times slower at the other, and 64 is second at both."""
    source = SCALE.replace("void main() {", "void main() {\n#if (N < 100 && GROUP == 128) || (N > 100 && GROUP == 96)\n"
                           "  if (gl_GlobalInvocationID.x == 0xDEADBEEFu) return;\n#endif")
    return scale(folder, source, matrix={"N": [96, 4096], "GROUP": [16, 64, 96, 128]}, **{
        "workload.resources.x": {"buffer": "float32", "shape": ["N"], "random": 1}, "workload.expect": None,
        "workload.parameters.TILES": "ceil(N / GROUP)"})
