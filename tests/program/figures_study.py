"""Takes the GPU's figures of docs/performance.md again, and prints them.

    python3 tests/program/figures_study.py OUT [PART...]

Each run stays in a folder under OUT. Without parts it takes them all. direct_study.py has the direct solver's table.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from support import SOURCE, pyrobench, rows

ON_THE_GPU = ("frame_ms", "simulate_ms", "pressure_ms")
UNSEEN = ("--set", "capture.steps=[]")

COPY = """#version 460
layout(local_size_x = 256) in;
layout(binding = 0) restrict readonly buffer Source { vec4 source[]; };
layout(binding = 1) restrict writeonly buffer Target { vec4 target[]; };
void main() { target[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x]; }
"""


def shown(text):
    return f"{float(text):.5g}" if text[:1].isdigit() else text or "-"


def measure(folder, *arguments, columns=(), passes=None):
    """Prints a run's times, the widest interval of the GPU's, and the passes of the cases that have `passes` in their names."""
    pyrobench("run", *arguments, "--out", folder, "--force")
    for row in rows(folder / "summary.csv"):
        spread = max((float(row[f"{name}_high"]) / float(row[name]) - 1 for name in ON_THE_GPU if row.get(f"{name}_high")), default=0)
        print(row["case"], f"±{spread:.1%}", *(f"{name}={shown(row[name])}" for name in (*ON_THE_GPU, "wall_ms", "check", *columns) if name in row))
    for row in rows(folder / "passes.csv"):
        if passes and passes in row["case"]:
            print("  ", row["pass"], shown(row["ms"]), "ms", shown(row["percent_of_copy"]), "%")


def totals(folder):
    for row in rows(folder / "totals.csv"):
        print(row["case"], "step", row["step"], "soot", row["soot"], "heat", row["heat"], "height", row["cloud_height"], "look", row["look_error"])


def article(out):
    pyrobench("run", "article", "--out", out, "--force")
    print((out / "claims.md").read_text())


def ceilings(out):
    print(pyrobench("micro", "--benchmark_filter=ceiling").stdout)


def frames(out):
    def fused(name, pattern, grids, *flags, **options):
        measure(out / name, "matrix", "--filter", pattern, "--grid", grids, *flags, columns=["memory_mib", "residual"], **options)

    fused("256", "half-fused-vcycle", 256)
    totals(out / "256")
    fused("192", "fp16-half-fused-(vcycle|sor)", 192, *UNSEEN)
    fused("512", "fp16-half-fused-vcycle", 512, "--rounds", 3, *UNSEEN, passes="fused")
    measure(out / "split", "matrix", "--filter", "(fp32|fp16)-half-split-vcycle", "--grid", 512, "--rounds", 1, *UNSEEN, passes="split")


def dense_billion(out):
    measure(out, "matrix", "--filter", "fp16-half-fused-vcycle", "--grid", 1024, "--rounds", 1, "--set", "measure.steps=5", *UNSEEN,
            columns=["memory_mib", "residual"])


def large_grids(out):
    columns = ["memory_mib", "active_share", "projection_error", "look_error", "look_floor", "look"]
    measure(out / "40", "beyond", columns=columns, passes="/billion-adaptive")
    totals(out / "40")
    measure(out / "full", "beyond", "--filter", "swept", "--grid", 1024, "--rounds", 1, "--set", "capture.look=false", columns=columns)
    totals(out / "full")


def late_large_grids(out):
    measure(out, "beyond", "--filter", "swept|adaptive|half-velocity|/billion/", "--rounds", 1, "--set", "measure.start_step=120",
            "--set", "capture.steps=[12,42,120]", columns=["memory_mib", "active_share", "look_error", "look_floor", "look"])
    totals(out)


def cycle_ends(out):
    measure(out, "beyond", "--filter", "/dense", "--grid", "128,256", "--set", "coarse_solver=sweeps,direct", "--set", "capture.size=[960,540]",
            columns=["residual", "projection_error", "look_error"], passes="sweeps/256")


def solvers(out):
    z, y, x = (np.indices((256,) * 3, np.float32) + 0.5) / 256
    squares = (x - 0.5) ** 2 + (y - 0.3) ** 2 + (z - 0.5) ** 2
    np.save(out / "rhs.npy", np.exp(-squares / 0.03) * np.random.default_rng(1).uniform(0.2, 1.8, x.shape).astype(np.float32))
    plates = np.zeros(x.shape, bool)
    plates[32:224, 64:193:64, 32:224] = True
    np.save(out / "plates.npy", plates)
    np.save(out / "shell.npy", abs(np.sqrt(squares) - 0.25) < 1 / 256)
    among = {name: ("--set", "solver=mgpcg", "--solid", out / f"{name}.npy") for name in ("plates", "shell")}
    for name, flags in {"floor": (), "closed": ("--walls", "all"), **among}.items():
        found = json.loads(pyrobench("solve", out / "rhs.npy", "--out", out / "p.npy", "--set", "tolerance=1e-3", "--json", *flags).stdout)
        print(name, found["iterations"], "iterations", found["ms"], "ms")
    measure(out / "cycles", "accuracy", "--grid", 256, "--filter", "/article", "--rounds", 3, "--set", "precision=hybrid",
            "--set", "cycles=3", "--set", "cycle_precision=same,fp16", *UNSEEN, columns=["residual"])


def schemes(out):
    measure(out, "accuracy", "--grid", 256, "--rounds", 3, columns=["soot_drift", "divergence", "look_error", "scheme_distance"], passes="/both/")
    print((out / "claims.md").read_text().partition("## Claims")[2])


def ring_obj(along=500, around=100):
    """Upright, 1.8 m tall, and of twice along * around triangles."""
    turn, twist = np.meshgrid(*(np.linspace(0, 2 * np.pi, count, endpoint=False) for count in (along, around)), indexing="ij")
    radius = 0.7 + 0.2 * np.cos(twist)
    points = np.stack([radius * np.cos(turn), 0.9 + radius * np.sin(turn), 0.2 * np.sin(twist)], axis=-1).reshape(-1, 3)
    index = np.arange(1, len(points) + 1).reshape(along, around)
    quads = np.stack([np.roll(index, shift, (0, 1)) for shift in ((0, 0), (-1, 0), (-1, -1), (0, -1))], axis=-1).reshape(-1, 4)
    return "".join(f"{kind} {' '.join(map(str, row))}\n" for kind, table in (("v", points), ("f", quads)) for row in table)


def effects(out):
    measure(out / "figure", "character", "--grid", 256, "--rounds", 3, "--filter", "figure|nobody", *UNSEEN)
    scenario = json.loads(pyrobench("scenario", "character").stdout)
    scenario["scene"]["obstacles"][0]["file"] = "ring.obj"
    (out / "ring.obj").write_text(ring_obj())
    (out / "ring.json").write_text(json.dumps(scenario))
    measure(out / "ring", out / "ring.json", "--grid", 256, "--rounds", 3, "--filter", "figure", *UNSEEN)


def tone_map(out):
    measure(out, "matrix", "--grid", 256, "--rounds", 1, "--filter", "fp16-half-fused-vcycle", "--set", "render.tone_map=filmic",
            "--set", "capture.look=false")
    for frame in sorted(out.glob("frames/*.png")):
        print(frame.name, "reaches level", np.asarray(Image.open(frame).convert("RGB")).max())


def obstacles(out):
    measure(out, "obstacles", "--grid", 256, "--rounds", 3, "--filter", "fast|/vcycle/|clear|mgpcg-to", *UNSEEN)


def tuning(out):
    print(pyrobench("tune", "matrix", "--grid", 256, "--filter", "fp16-half-fused-vcycle", "--out", out, "--force").stdout)


def workloads(out):
    floats = {"buffer": "float32", "shape": [2**28]}
    (out / "copy.comp").write_text(COPY)
    (out / "copy.json").write_text(json.dumps({"name": "copy", "measure": {"rounds": 3}, "workload": {
        "resources": {"source": {**floats, "random": 1}, "target": floats},
        "dispatches": [{"source": "copy.comp", "threads": [2**26], "bind": {"Source": "source", "Target": "target"}}]}}))
    measure(out / "copy", out / "copy.json")
    start = time.monotonic()
    print(pyrobench("tune", SOURCE / "examples/matrix_product.json", "--out", out / "product", "--force").stdout)
    print(f"tuned in {time.monotonic() - start:.0f} s")


PARTS = {part.__name__: part for part in (article, ceilings, schemes, frames, large_grids, late_large_grids, cycle_ends, solvers, effects, tone_map, obstacles,
                                          tuning, workloads, dense_billion)}


def main(out, *names):
    for name in names or PARTS:
        print("#", name)
        folder, start = Path(out, name), time.monotonic()
        folder.mkdir(parents=True, exist_ok=True)
        PARTS[name](folder)
        print(f"{name} took {time.monotonic() - start:.0f} s\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
