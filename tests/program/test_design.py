"""The boundaries that docs/architecture.md describes."""

import re

from support import SOURCE

HARNESS = SOURCE / "harness"
# The folders that each may include, with those that they may.
USES = {"base": "", "system": "base", "compiler": "", "vdb": "base", "scenario": "base", "record": "scenario", "gpu": "base", "workload": "gpu record", "bench": "workload",
        "tune": "bench", "analysis": "record", "report": "analysis", "explosion": "workload analysis", "custom": "bench",
        "cli": "explosion custom tune report"}
# Each of the explosion's folders may include those before it.
EXPLOSION = "mesh scene launch pressure world files passes sim reference reading cases checks measure findings".split()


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


def test_the_explosions_folders_have_one_order():
    assert sorted(path.name for path in (HARNESS / "explosion").iterdir() if path.is_dir()) == sorted(EXPLOSION)
    for place, folder in enumerate(EXPLOSION):
        included = {name for text in texts_in(f"explosion/{folder}").values() for name in re.findall(r'#include "explosion/(\w+)', text)}
        assert included <= set(EXPLOSION[:place + 1]), folder


def test_only_system_includes_the_headers_of_linux():
    # The compiler is a program of its own, which moves its standard output before glslang can print there.
    assert [path for folder in USES.keys() - {"system", "compiler"} for path, text in texts_in(folder).items()
            if re.search(r"#include <(unistd|fcntl|dlfcn|poll|csignal|clocale|sys/)", text)] == []
