"""Measures how often `compare` cries wolf on this machine, and whether it catches a slowed kernel.

OUT keeps the slowed shaders and the finished runs, so a study can be extended, or prepared with
`--runs 0` on a machine that has glslc.
"""

import argparse
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from support import PROGRAM, SOURCE, slowed

LEAST_UNCHANGED = 0.95


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--runs", type=int, default=20, help="unchanged runs; every second one is followed by a slowed one")
    parser.add_argument("--kernel", default="gradient", help="the one to slow, which must be a pass of its own")
    parser.add_argument("--repeats", type=int, default=200, help="of the useless work in each of its threads")
    parser.add_argument("--condition", default="FIELD_HALF == 1", help="in GLSL, under which it does that work")
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("run", nargs=argparse.REMAINDER, help="the arguments of `pyrobench run`")
    options = parser.parse_args()
    if not any(SOURCE.glob(f"kernels/*/{options.kernel}.comp")):
        parser.error(f"there is no kernel {options.kernel} under kernels/")
    if options.runs != 0 and (options.runs < 2 or not options.run):
        parser.error("a study needs a scenario and at least two runs")
    return options


def slowed_shaders(options):
    """Each recipe has its own folder, so that runs of different slowdowns never mix."""
    name = re.sub(r"[\s/]+", "-", f"slowed {options.kernel} {options.repeats} {options.condition}")
    shaders = options.out / name / "shaders"
    if not shaders.exists():
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(slowed(Path(scratch), options.kernel, options.repeats, options.condition), shaders)
    return shaders


def call(*arguments, codes=(0,)):
    result = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)
    if result.returncode not in codes:
        sys.exit(f"pyrobench {arguments[0]} ended with {result.returncode}:\n{result.stderr}")
    return result.stdout


def finished_run(folder, *arguments):
    print(folder, file=sys.stderr)
    call("run", *arguments, "--out", folder, "--resume")
    return folder


def compare(*runs):
    return json.loads(call("compare", *runs, "--json", codes=(0, 1)))


def stays_quiet(label, comparisons):
    failed = sum(each["verdict"] == "regressed" for each in comparisons)
    verdicts = Counter(case["verdict"] for each in comparisons for case in each["cases"])
    print(f"{label}: {failed} of {len(comparisons)} fail; {verdicts['unchanged']} of {verdicts.total()} cases are unchanged")
    others = {}
    for case in (case for each in comparisons for case in each["cases"] if case["verdict"] != "unchanged"):
        others.setdefault((case["case"], case["verdict"]), []).append(case)
    for (name, verdict), cases in others.items():
        print(f"  {name}: {verdict} in {len(cases)}, first with {'; '.join(cases[0]['reasons'])}")
    return failed == 0 and verdicts["unchanged"] >= LEAST_UNCHANGED * verdicts.total()


def catches(label, comparisons, kernel):
    regressed = [[case for case in each["cases"] if case["verdict"] == "regressed"] for each in comparisons]
    caught = sum({case["blamed_pass"] for case in cases} == {kernel} for cases in regressed)
    print(f"{label}: {caught} of {len(comparisons)} fail and blame {kernel} alone")
    changes = {}
    for case in itertools.chain(*regressed):
        changes.setdefault(case["case"], []).append(case["change_percent"] or 0)
    for name, percents in changes.items():
        print(f"  {name}: regressed in {len(percents)}, frame {min(percents):+.1f} to {max(percents):+.1f}%")
    return caught == len(comparisons)


def judge(same, slow, kernel):
    results = [stays_quiet("unchanged pairs", [compare(*pair) for pair in itertools.permutations(same, 2)]),
               catches("slowed pairs", [compare(*pair) for pair in itertools.product(same, slow)], kernel)]
    if len(same) > 5:
        baselines = same[:5]
        results += [stays_quiet("unchanged, five baselines", [compare(*baselines, run) for run in same[5:]]),
                    catches("slowed, five baselines", [compare(*baselines, run) for run in slow], kernel)]
    return all(results)


def main():
    options = parse_arguments()
    shaders = slowed_shaders(options)
    same, slow = [], []
    for i in range(options.runs):
        same.append(finished_run(options.out / f"same-{i}", *options.run))
        if i % 2 == 1:
            slow.append(finished_run(shaders.parent / f"run-{i // 2}", *options.run, "--shaders", shaders))
    return 0 if not same or judge(same, slow, options.kernel) else 1


if __name__ == "__main__":
    sys.exit(main())
