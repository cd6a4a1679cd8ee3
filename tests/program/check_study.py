"""Plants faults in twelve kinds of kernel, in FP32, FP16 and integers, and rewrites each in ways that are right.

    check_study.py FOLDER [SEED...]

Every fault that changes a result by more than rounding must fail the check, and no rewrite may. The same edits are
then made between two runs, for `compare`. The kernels are in tests/data/kernels.
"""

import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from support import PROGRAM, SOURCE, summary

# The defines of each type, and the relative error that the manual gives as its rounding.
TYPES = {"float32": ({"T": "float", "V": "float", "FORMAT": "r32f", "IMAGE": "image2D", "TEXEL": "vec4"}, 1e-4),
         "float16": ({"T": "float16_t", "V": "float", "FORMAT": "r16f", "IMAGE": "image2D", "TEXEL": "vec4"}, 1e-2),
         "int32": ({"T": "int", "V": "int", "FORMAT": "r32i", "IMAGE": "iimage2D", "TEXEL": "ivec4"}, 0)}
COMMON_FAULTS = (1, 2, 3, 4, 5, 6)


@dataclass
class Kernel:
    """`inputs` gives each resource its size and the range of its floats. Integers have 100 times that range."""
    outputs: int
    inputs: dict
    own_faults: tuple = (11, 12)
    rewrites: tuple = (1, 2, 3)
    faults: tuple = COMMON_FAULTS
    # Storing the inputs in FP16 moves a few of them across a threshold, which is more than rounding.
    has_threshold: bool = False
    resources: dict = field(default_factory=dict)


KERNELS = {
    "reduction": Kernel(1024, {"a": (1024 * 96, -1, 1)}),
    "scan": Kernel(4096, {"a": (4096, -1, 1)}),
    "matrix_product": Kernel(4096, {"a": (4096, -1, 1), "b": (4096, -1, 1)}),
    "stencil": Kernel(16384, {"a": (16384, 0, 1)}),
    "histogram": Kernel(64, {"a": (4096, 0, 1), "b": (4096, 0, 1)}, rewrites=(1, 2, 3, 4), has_threshold=True),
    "particles": Kernel(32768, {"a": (32768, 1, 9), "y": (32768, 0, 500)}, (11, 12, 13), (1, 2)),
    "image_filter": Kernel(4096, {"source": (4096, 0, 1)}),
    "softmax": Kernel(4096, {"a": (4096, 0, 1)}),
    "transpose": Kernel(16384, {"a": (16384, -1, 1)}, (11,), (1,)),
    "append": Kernel(2048, {"a": (2048, 0, 1), "b": (2048, 0, 9)}, (11, 12), (1, 2), (1, 2, 4), has_threshold=True,
                     resources={"count": {"buffer": "uint32", "shape": [1]}}),
    "tone": Kernel(4096, {"a": (4096, -1, 1)}, (11,)),
    "rectifier": Kernel(32768, {"a": (32768, -1, 1), "b": (64, -1, 1)}, (11, 12), (1,)),
}


def inputs_of(name, type_, seed):
    draw = np.random.default_rng(seed)
    arrays = {key: draw.uniform(low, high, size) for key, (size, low, high) in KERNELS[name].inputs.items()}
    if name == "tone":
        arrays["a"] = np.outer(draw.uniform(0.5, 1, 64), np.cos(2 * np.pi * 5 * np.arange(64) / 64)).ravel()
    if name == "softmax" and type_ != "int32":
        arrays["a"] *= 8
    if name == "particles" and type_ == "float16":
        arrays["y"] /= 500
    return {key: np.floor(100 * each) if type_ == "int32" else each for key, each in arrays.items()}


def resources_of(name, type_):
    kernel = KERNELS[name]
    if name == "image_filter":
        image = {"image": TYPES[type_][0]["FORMAT"], "shape": [64, 64]}
        return {"source": {**image, "from": "source.npy"}, "target": image}
    resources = {"y": {"buffer": type_, "shape": [kernel.outputs] + [2] * (name == "append")}, **kernel.resources}
    for key, (size, _, _) in kernel.inputs.items():
        resources[key] = {"buffer": type_, "shape": [size], "from": f"{key}.npy"}
    return resources


def defines_of(type_):
    return {**TYPES[type_][0], "INTEGER": str(type_ == "int32").lower(), "HALF": str(type_ == "float16").lower()}


def variants_of(name, type_, seed):
    kernel, places = KERNELS[name], random.Random(f"{name} {type_} {seed}")

    def variant(title, rewrite=0, fault=0):
        values = {"chosenRewrite": rewrite, "chosenFault": fault, "at": places.randrange(kernel.outputs) if fault else -1}
        return {"name": title, "workload.dispatches.0.values": values}

    # Rewrite 3 changes only FP16, which has no atomics for rewrite 4.
    rewrites = [each for each in kernel.rewrites if each != (4 if type_ == "float16" else 3)]
    variants = [variant("reference"), *(variant(f"right{each}", rewrite=each) for each in rewrites),
                *(variant(f"fault{each}", fault=each) for each in kernel.faults + kernel.own_faults)]
    if type_ == "float32" and not kernel.has_threshold and name != "particles":
        variants.append({**variant("right-fp16"), **defines_of("float16"), "workload.resources": resources_of(name, "float16")})
    return variants


def run(folder, out, name, type_, variants, edited=True):
    resources = {**resources_of(name, type_), "own": {"buffer": "uint8", "shape": [1], "random": 1}}
    bind = {key: key for key in resources if key != "own"}
    workload = {"parameters": defines_of(type_), "resources": resources,
                "dispatches": [{"source": f"{name}.comp", "threads": KERNELS[name].outputs, "bind": bind}]}
    (folder / "edit.glsl").write_text(f"#define EDITED {int(edited)}\n")
    (folder / "s.json").write_text(json.dumps({"name": name, "workload": workload, "variants": variants,
                                               "capture": {"fields": True}, "measure": {"rounds": 1, "steps": 1}}))
    result = subprocess.run([PROGRAM, "run", folder / "s.json", "--out", folder / out], capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    return folder / out


def size_of_fault(name, type_, fields, variant):
    """By NumPy, the largest error of a value over its rounding, which is the tolerance of its size or of the usual size."""
    output = "target.npy" if name == "image_filter" else "y.npy"
    right, wrong = (np.load(fields / each / output).astype(float) for each in ("reference", variant))
    if name == "append":
        right, wrong = (each[np.lexsort(each.T[::-1]), 1] for each in (right, wrong))
    size = np.maximum(np.abs(right), np.sqrt(np.mean(right ** 2)))
    rounding = TYPES[type_][1] * size + 1e-30
    if name == "particles" and type_ == "float32":
        rounding = 4 * np.spacing(size.astype(np.float32))
    if name == "softmax" and variant == "fault12":
        rounding = TYPES[type_][1] * np.abs(right) + 1e-30
    return (np.abs(wrong - right) / rounding).max()


def gate(folder, name, type_, variants):
    """What `compare` says of each variant, if it is an edit of the reference between two runs."""
    # Each variant solves a problem of its own, so that only the earlier run can show its fault.
    alone = [{**each, "workload.resources.own": {"buffer": "uint8", "shape": [i + 1], "random": 1}}
             for i, each in enumerate(variants) if each["name"] != "right-fp16"]
    runs = run(folder, "before", name, type_, alone, edited=False), run(folder, "after", name, type_, alone)
    compared = json.loads(subprocess.run([PROGRAM, "compare", *runs, "--json"], capture_output=True).stdout)["cases"]
    return {case["case"].split("/")[1]: "; ".join(case["reasons"]) for case in compared}


def study(folder, name, type_, seed, with_gate=True):
    """Counts the verdicts of one kernel in one type, and returns them with a line for each that is mistaken."""
    shutil.copytree(SOURCE / "tests/data/kernels", folder)
    for key, array in inputs_of(name, type_, seed).items():
        np.save(folder / f"{key}.npy", array.reshape(64, 64) if key == "source" else array)
    variants = variants_of(name, type_, seed)
    checked = run(folder, "checked", name, type_, variants)
    gated = gate(folder, name, type_, variants) if with_gate else {}

    counts, mistakes = Counter(), []
    for variant, row in summary(checked).items():
        is_fault = variant.startswith("fault")
        size = size_of_fault(name, type_, checked / "fields", variant) if is_fault else 0
        # The rectifier leaves zeros unwritten, which changes no value.
        if is_fault and size < 2 and (name, variant) != ("rectifier", "fault11"):
            counts["faults within rounding"] += 1
            continue
        counts["faults" if is_fault else "right variants"] += 1
        if row["check"] != ("fail" if is_fault else "pass"):
            mistakes.append(f"{name} {type_} {variant}: check {row['check']} {row['check_fault']}{row['reason']}")
        # A fingerprint adds up the rounding of a few values, so it needs a larger fault.
        if variant not in gated or is_fault and size < 6:
            continue
        counts["edits between runs"] += 1
        if ("changed: " in gated[variant]) != is_fault:
            mistakes.append(f"{name} {type_} {variant}: compare says {gated[variant] or 'nothing'}")
    return counts, mistakes


def main(folder, *seeds):
    totals, failed = Counter(), False
    for seed in map(int, seeds or ["1"]):
        for name in KERNELS:
            for type_ in TYPES:
                counts, mistakes = study(Path(folder) / f"{name}-{type_}-{seed}", name, type_, seed)
                totals += counts + Counter(mistakes=len(mistakes))
                failed = failed or bool(mistakes)
                print(*(f"seed {seed}, {line}\n" for line in mistakes), sep="", end="", flush=True)
    print(", ".join(f"{totals[key]} {key}" for key in ("faults", "faults within rounding", "right variants", "edits between runs", "mistakes")))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
