"""What the tests of `capture` and of applications share."""

import json
import os
import subprocess

from support import BUILD, pyrobench, rows

GUEST = BUILD / "guest/guest"
# The validation layer lies below ours, so it sees what ours adds. It prints its findings on the standard output.
VALIDATED = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
             "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"}


def capture(folder, *command, flags=(), env=None, code=0):
    return pyrobench("capture", "--out", folder, "--hang-timeout", 60, *flags, "--", *command, env=env, code=code)


def kernels(folder):
    return {row["kernel"]: row for row in rows(folder / "kernels.csv")}


def lifted(folder, name):
    return folder / "workloads" / name / "scenario.json"


def definition(folder, name):
    return json.loads(lifted(folder, name).read_text())["workload"]


def alone(*command, env=None):
    """The command's output without pyrobench."""
    return subprocess.run(command, env={**os.environ, **(env or {})}, capture_output=True, text=True, check=True).stdout


def captured_unchanged(folder, *command, flags=(), env=None):
    """Captures a command, which must print what it prints alone, and returns its kernels."""
    expected = alone(*command, env=env)
    assert expected and "VUID" not in expected and capture(folder, *command, flags=flags, env=env).stdout == expected
    return kernels(folder)


def share_that_passes(found):
    return sum(float(row["percent"]) for row in found.values() if row["check"] == "pass")


def filtering(ffmpeg, filters):
    """A command that prints the hash of a few filtered frames."""
    return [ffmpeg, "-nostdin", "-loglevel", "error", "-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk", "-f", "lavfi",
            "-i", "testsrc2=s=100x60:r=3:d=1", "-vf", f"format=yuv420p,hwupload,{filters},hwdownload,format=yuv420p", "-f", "md5", "-"]
