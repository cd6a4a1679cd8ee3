"""A studio's git repository with three shaders, for the tests of its CI."""

import hashlib
import json
import os
import subprocess

from support import STEADY, pyrobench

# Times are counted, so a change of 3% is as sure here as on a quiet GPU.
QUIET_GPU = {**STEADY, "FAKE_VULKAN_GPU": "1"}
SMALL = ("--memory-limit", 64)
SHADER = """#version 460
#include "common.glsl"
layout(local_size_x = GROUP) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y[]; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  y[i] = FACTOR * x[i];
}
"""
SLOWDOWN = ("void main() {", "void main() {\n  if (gl_GlobalInvocationID.x == 0xC0FFEEu) return;")
WRONG_OUTPUT = ("FACTOR * x[i]", "FACTOR * x[i] + 1")
SYNTAX_ERROR = ("uint i", "uint uint i")


def scenario(name, variants=("wide",)):
    resources = {"x": {"buffer": "float32", "shape": [1024], "random": 1}, "y": {"buffer": "float32", "shape": [1024]}}
    dispatch = {"source": f"../shaders/{name}.comp", "threads": [1024], "bind": {"x": "x", "y": "y"}}
    widths = {"narrow": 32, "tiny": 16}
    return json.dumps({"name": name, "measure": {"steps": 1, "rounds": 2},
                       "workload": {"parameters": {"GROUP": 64}, "resources": resources, "dispatches": [dispatch]},
                       "variants": [{"name": each, "GROUP": widths.get(each, 64)} for each in variants]})


class Repository:
    def __init__(self, folder, names=("blur", "scan", "sort")):
        self.folder = folder
        self.suite = [f"bench/{name}.json" for name in names]
        self.write("shaders/common.glsl", "#define FACTOR 2.0\n")
        for name in names:
            self.write(f"shaders/{name}.comp", SHADER)
            self.write(f"bench/{name}.json", scenario(name, ("wide", "narrow") if name == "blur" else ("wide",)))
        self.git("init", "--initial-branch=main")
        self.first = self.commit("Add the shaders")

    def git(self, *arguments):
        environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
        settings = ("-c", "user.name=Tests", "-c", "user.email=tests@example.invalid", "-c", "protocol.file.allow=always")
        return subprocess.run(["git", *settings, *map(str, arguments)], cwd=self.folder, env=environment, check=True, capture_output=True,
                              text=True).stdout.strip()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def edit(self, shader, old, new):
        path = self.folder / f"shaders/{shader}.comp"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def commit(self, subject):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", subject)
        return self.git("rev-parse", "HEAD")

    def pyrobench(self, *arguments, code=0, env=None):
        """It must leave every file of the repository as it was, also those of git."""
        before = state_of(self.folder)
        flags = SMALL if arguments[0] in ("run", "nightly", "ab", "bisect") else ()
        result = pyrobench(*arguments, *flags, code=code, cwd=self.folder, env={**QUIET_GPU, **(env or {})})
        assert state_of(self.folder) == before
        return result


def state_of(folder):
    return {path: (path.stat().st_mtime_ns, hashlib.sha1(path.read_bytes()).digest()) for path in folder.rglob("*") if path.is_file()}


def verdicts(folder):
    return {case["case"]: case["verdict"] for case in json.loads((folder / "compare.json").read_text())["cases"]}
