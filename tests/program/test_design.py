"""The boundaries that docs/architecture.md describes."""

import re

from support import SOURCE

HARNESS = SOURCE / "harness"
# The folders that each may include, with those that they may.
USES = {"base": "", "system": "base", "compiler": "", "vdb": "base", "scenario": "base", "record": "scenario", "gpu": "base", "workload": "gpu record", "bench": "workload",
        "tune": "bench", "analysis": "record", "report": "analysis", "explosion": "tune report", "custom": "bench",
        "cli": "explosion custom"}


def texts_in(folder):
    return {path: path.read_text() for path in (HARNESS / folder).rglob("*") if path.is_file()}


def reach(folder):
    return {folder}.union(*map(reach, USES[folder].split()))


def test_only_the_explosion_and_the_commands_speak_of_fluids():
    assert {path.name for path in HARNESS.iterdir() if path.is_dir()} == USES.keys()
    assert [path for folder in USES.keys() - {"explosion", "cli"} for path, text in texts_in(folder).items()
            if re.search("soot|shadow|pressure", text, re.IGNORECASE)] == []


def test_a_folder_includes_only_those_below_it():
    for folder in USES:
        included = {name for text in texts_in(folder).values() for name in re.findall(r'#include "(\w+)/', text)}
        assert included <= reach(folder) | {"shared"}, folder
