"""The boundaries that docs/architecture.md describes."""

import re

from support import SOURCE

HARNESS = SOURCE / "harness"
# The folders that each may include, with those that they may.
USES = {"base": "", "system": "base", "compiler": "shader", "vdb": "base", "scenario": "base", "record": "scenario", "shader": "base",
        "frame": "shader", "gpu": "frame", "trace": "gpu", "workload": "trace record", "bench": "workload", "tune": "bench",
        "explain": "bench", "analysis": "record",
        "report": "analysis", "explosion": "workload analysis", "custom": "bench", "capture": "base", "layer": "capture shader",
        "lift": "capture custom", "application": "capture workload", "git": "base", "cli": "explosion lift application tune explain report git"}
PLACES = {path.name: path for parent in (HARNESS, HARNESS / "workloads", HARNESS / "tools") for path in parent.iterdir()
          if path.is_dir() and path.name not in ("workloads", "tools")}
GENERAL = USES.keys() - {"explosion", "cli"}
# Each of the explosion's folders may include those before it.
EXPLOSION = "mesh scene reference launch pressure world files passes sim reading cases checks measure findings".split()


def texts_in(folder, inner=""):
    return {path: path.read_text() for path in (PLACES[folder] / inner).rglob("*") if path.is_file()}


def files_with(pattern, folders, flags=0):
    return sorted(str(path.relative_to(HARNESS)) for folder in folders for path, text in texts_in(folder).items() if re.search(pattern, text, flags))


def reach(folder):
    return {folder}.union(*map(reach, USES[folder].split()))


def test_only_the_explosion_and_the_commands_speak_of_fluids():
    assert PLACES.keys() == USES.keys()
    assert files_with("soot|shadow|pressure", GENERAL, re.IGNORECASE) == []


def test_the_look_and_the_iterations_are_only_stored_outside_the_explosion():
    assert files_with(r"\bLook\b|(\.|->|::)(look|iterationsUsed)\b", GENERAL) == ["record/run.cpp", "record/run.hpp", "report/assets/charts.js",
                                                                               "report/assets/frames.js", "report/assets/report.js"]


def test_only_gpu_and_the_layer_include_vulkan_and_only_shader_and_the_tools_read_spirv():
    assert files_with(r'#include (<volk|<vulkan|"gpu/vulkan)', USES.keys() - {"gpu", "layer"}) == []
    assert files_with(r'#include (<spirv|"shader/(instructions|spirv))', USES.keys() - {"shader", "compiler", "layer"}) == []


def test_gpu_knows_no_constant_of_the_kernels():
    assert files_with(r"\b(SWITCH|CONSTANT|BINDING)_", {"shader", "frame", "gpu"}) == []


def test_a_folder_includes_only_those_below_it():
    for folder in USES:
        included = {name for text in texts_in(folder).values() for name in re.findall(r'#include "(\w+)/', text)}
        assert included <= reach(folder) | {"shared"}, folder


def test_the_compiler_takes_only_the_editor_of_spirv_from_the_harness():
    included = {name for text in texts_in("compiler").values() for name in re.findall(r'#include "(?!compiler/)(.+)"', text)}
    assert included == {"shader/spirv.hpp"}


def test_the_explosions_folders_have_one_order():
    assert sorted(path.name for path in PLACES["explosion"].iterdir() if path.is_dir()) == sorted(EXPLOSION)
    for place, folder in enumerate(EXPLOSION):
        included = {name for text in texts_in("explosion", folder).values() for name in re.findall(r'#include "explosion/(\w+)', text)}
        assert included <= set(EXPLOSION[:place + 1]), folder


def test_only_system_includes_the_headers_of_linux():
    # The compiler is a program of its own, which moves its standard output before glslang can print there.
    # The layer runs within other programs, and asks for their process's id.
    assert files_with(r"#include <(unistd|fcntl|dlfcn|poll|csignal|clocale|sys/)", USES.keys() - {"system", "compiler", "layer"}) == []
