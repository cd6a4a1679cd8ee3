"""Plants small faults in every kernel and in every library of theirs, one at a time, and reports the share that `verify` catches.

mutation_survivors.json gives a reason for each fault that survives. Those under "harmless" change no result on any device, and are
left out of the count. Those under "missed" count. The study exits with 1 if the share is under 95%, or if a survivor has no reason.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mutants import KERNELS, kernels_by_line, mutants_of
from support import BUILD, PROGRAM, compile_shader, shaders_of

LEAST_CAUGHT = 0.95
REASONS = Path(__file__).with_name("mutation_survivors.json")
# Some code runs only on devices that offer no more than Vulkan guarantees.
DEVICES = ((), ("--minimal-limits",))


def verify(*flags):
    result = subprocess.run([PROGRAM, "verify", "--json", *map(str, flags)], capture_output=True, text=True)
    if result.returncode not in (0, 1):
        sys.exit(f"pyrobench verify ended with {result.returncode}:\n{result.stderr}")
    return json.loads(result.stdout)["checks"]


def checks_by_shader(checks):
    assert all(check["passed"] for check in checks), "verify fails without a planted fault"
    names = {}
    for check in checks:
        for shader in check["shaders"]:
            names.setdefault(shader, []).append(check["check"])
    return names


def changed_shaders(mutant, scratch):
    """Yields a folder for --shaders with each compiled shader that the fault changes."""
    sources = shutil.copytree(KERNELS, scratch / "kernels")
    mutant.plant(sources)
    names = [name for kernel in mutant.kernels for name in shaders_of(kernel)]
    for name in sorted(names, key=lambda name: (name.count("16"), "image" in name)):
        target = scratch / name / name
        target.parent.mkdir()
        if compile_shader(sources, name, target) and target.read_bytes() != (BUILD / "shaders" / name).read_bytes():
            yield target.parent


def fate_of(mutant, checks):
    """How it was caught, or "survived". None if it does not compile, or changes no shader."""
    def failure(folder, device):
        if folder.name not in checks:
            return None
        names = "^(" + "|".join(map(re.escape, checks[folder.name])) + ")$"
        last = verify("--shaders", folder, "--check", names, "--fail-fast", "--hang-timeout", 60, *device)[-1]
        return None if last["passed"] else "crashed or hung" if last["bound"] is None else "wrong"

    with tempfile.TemporaryDirectory() as scratch:
        folders = []
        for folder in changed_shaders(mutant, Path(scratch)):
            if fate := failure(folder, DEVICES[0]):
                return fate
            folders.append(folder)
        fates = (failure(folder, DEVICES[1]) for folder in folders[:3])
        return next(filter(None, fates), "survived") if folders else None


def fates_in(file, count, seed, checks):
    fates = {}
    for mutant in mutants_of(file, seed):
        if len(fates) < count and (fate := fate_of(mutant, checks)):
            fates[mutant] = fate
            print(f"{fate}: {mutant}", file=sys.stderr, flush=True)
    return fates


def reason_for(mutant, kinds=("harmless", "missed")):
    reasons = json.loads(REASONS.read_text())
    return next((reason for kind in kinds for reason, survivors in reasons[kind].items() if str(mutant) in survivors), None)


def judge(fates):
    survivors = [mutant for mutant, fate in fates.items() if fate == "survived"]
    for mutant in survivors:
        print(f"{mutant}\n  {reason_for(mutant) or 'NOT EXPLAINED'}")
    missed = [mutant for mutant in survivors if not reason_for(mutant, ["harmless"])]
    counted = [mutant for mutant in fates if mutant in missed or mutant not in survivors]
    for kind, planted in Counter(mutant.kind for mutant in counted).items():
        print(f"{kind}: {planted - sum(mutant.kind == kind for mutant in missed)} of {planted}")
    share = 1 - len(missed) / len(counted) if counted else 0
    print(f"{len(counted) - len(missed)} of {len(counted)} faults in {len({mutant.file for mutant in fates})} files "
          f"were caught ({share:.1%}), and {len(fates) - len(counted)} more were harmless: {dict(Counter(fates.values()))}")
    return share >= LEAST_CAUGHT and all(map(reason_for, survivors))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--each", type=int, default=8, help="faults in each file, where it has room for so many")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--file", default="", help="only those in whose names this regular expression is found")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    checks = checks_by_shader(verify())
    files = [file for file in kernels_by_line() if re.search(options.file, file)]
    with ThreadPoolExecutor(options.jobs) as pool:
        parts = pool.map(lambda file: fates_in(file, options.each, options.seed, checks), files)
        return 0 if judge({mutant: fate for part in parts for mutant, fate in part.items()}) else 1


if __name__ == "__main__":
    sys.exit(main())
