"""Prints the names that a script can depend on, in the form of tests/data/interface.json."""

import json
import re
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from support import JUDGED, STORED_GPU, pyrobench, scenario_file


def key_paths(value, prefix=""):
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each, prefix)}
    if isinstance(value, dict):
        return {path for key, each in value.items() for path in {prefix + key} | key_paths(each, f"{prefix}{key}.")}
    return set()


def flags():
    commands = re.findall(r"^  ([a-z]+) ", pyrobench("--help").stdout, re.MULTILINE)
    return {command: re.findall(r"^  (?:-\w,)?(--[\w-]+)", pyrobench(command, "--help").stdout, re.MULTILINE)
            for command in commands}


def printed_keys(folder):
    scenario, stored = scenario_file(folder, capture=JUDGED), STORED_GPU / "run"
    np.save(folder / "rhs.npy", np.ones((4, 4, 4)))
    commands = {"devices": ("devices",),
                "run": ("run", scenario, "--out", folder / "run"),
                "run --dry-run": ("run", scenario, "--dry-run"),
                "solve": ("solve", folder / "rhs.npy", "--out", folder / "p.npy"),
                "verify": ("verify", "--filter", "beer-lambert"),
                "compare": ("compare", stored, stored)}
    return {f"{name} --json": sorted(key_paths(json.loads(pyrobench(*command, "--json").stdout)))
            for name, command in commands.items()}


def names_in(path):
    if path.suffix == ".csv":
        return path.read_text().splitlines()[0].split(",")
    if path.suffix == ".json":
        return sorted(key_paths(json.loads(path.read_text())))
    if path.suffix == ".xml":
        return sorted({f"{tag.tag}.{name}" for tag in ElementTree.parse(path).iter() for name in tag.attrib})
    return []


def written_names(folder):
    stored = STORED_GPU / "run"
    pyrobench("merge", stored, "--out", folder / "run")
    pyrobench("compare", stored, stored, "--out", folder / "compare")
    pyrobench("tune", scenario_file(folder), "--kernel", "^raymarch$", "--budget", 1, "--out", folder / "tune")
    # Records are guarded by the stored runs, and what only `tune --resume` reads is no interface.
    records = {"run.json", "journal.jsonl", "profile.json", "tuning.json", "trials.jsonl"}
    return {str(path.relative_to(folder)): [] if path.name in records else names_in(path)
            for path in sorted(folder.glob("*/*"))}


def interface(folder):
    return {**flags(), **printed_keys(folder / "printed"), **written_names(folder / "written")}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lines = [f"  {json.dumps(place)}: {json.dumps(names)}" for place, names in interface(Path(scratch)).items()]
    print("{\n" + ",\n".join(lines) + "\n}")
