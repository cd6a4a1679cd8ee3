"""A buffer that a shader declares as a texel buffer, in a workload and in a pass of the explosion."""

import json

import numpy as np
import pytest
from PIL import Image

from support import pyrobench, run, summary

GLSL = """#version 460
layout(local_size_x = 16) in;
layout(binding = 0) uniform samplerBuffer X;
layout(binding = 1, rgba8) writeonly uniform imageBuffer Y;
void main() { imageStore(Y, int(gl_GlobalInvocationID.x), texelFetch(X, int(gl_GlobalInvocationID.x)).wzyx); }
"""
HLSL = """Buffer<float4> X;
RWBuffer<float2> Y;
[numthreads(16, 1, 1)] void main(uint3 id : SV_DispatchThreadID) { Y[id.x] = X[id.x].wx; }
"""
X = np.random.default_rng(1).integers(0, 256, (32, 4)) / 255


def workload(folder, name, source, kind, expected, inputs=X):
    (folder / name).write_text(source)
    np.save(folder / "x.npy", inputs)
    np.save(folder / "y.npy", expected)
    (folder / "s.json").write_text(json.dumps({"name": "s", "measure": {"steps": 1, "rounds": 1}, "workload": {
        "resources": {"x": {"buffer": "float32", "shape": inputs.shape, "from": "x.npy"}, "y": {"buffer": kind, "shape": expected.shape}},
        "dispatches": [{"source": name, "threads": [32], "bind": {"X": "x", "Y": "y"}}], "expect": {"y": {"file": "y.npy"}}}}))
    return folder / "s.json"


@pytest.mark.parametrize("name, source, kind, expected", [("s.comp", GLSL, "uint8", np.round(255 * X[:, ::-1])),
                                                          ("s.hlsl", HLSL, "float16", X[:, [3, 0]])], ids=["GLSL", "HLSL"])
def test_a_workload_reads_and_writes_texels(tmp_path, name, source, kind, expected):
    for folder, values, code in (("right", expected, 0), ("wrong", expected[::-1], 1)):
        pyrobench("run", workload(tmp_path, name, source, kind, values), "--out", tmp_path / folder, "--validate", code=code)
    assert [summary(tmp_path / folder)["default"]["check"] for folder in ("right", "wrong")] == ["pass", "fail"]


@pytest.mark.parametrize("kind, inputs, message", [("int32", X, "y is a buffer of int32, but s.hlsl declares a texel buffer of rg32f"),
                                                   ("float32", X[:, :3], "s.hlsl declares a texel buffer of rgba32f")])
def test_texels_of_another_type_or_of_three_channels_are_refused(tmp_path, kind, inputs, message):
    path = workload(tmp_path, "s.hlsl", HLSL, kind, np.ones((32, 2)), inputs)
    assert message in pyrobench("run", path, "--dry-run", code=2).stderr


@pytest.mark.parametrize("name, source, output", [("s.comp", GLSL, ("uint8", 4)), ("s.hlsl", HLSL, ("float32", 2))], ids=["GLSL", "HLSL"])
def test_the_starter_gives_them_buffers_and_too_many_texels_are_skipped(tmp_path, name, source, output):
    (tmp_path / name).write_text(source)
    (tmp_path / "s.json").write_text(pyrobench("scenario", "--from", name, cwd=tmp_path).stdout)
    made = json.loads((tmp_path / "s.json").read_text())["workload"]["resources"]["Y"]
    assert (made["buffer"], made["shape"][-1]) == output
    assert "maxTexelBufferElements is 65536" in pyrobench("run", tmp_path / "s.json", "--dry-run", "--minimal-limits").stdout


def test_a_pass_of_the_explosion_takes_one_too(tmp_path):
    (tmp_path / "paint.comp").write_text("""#version 460
        layout(local_size_x = 8, local_size_y = 8) in;
        layout(binding = 0, rgba8) writeonly uniform imageBuffer frame;
        void main() { imageStore(frame, int(gl_GlobalInvocationID.x + 48 * gl_GlobalInvocationID.y), vec4(0, 1, 0, 1)); }""")
    folder = run(tmp_path, "--validate", "--set", "capture.look=false", base={"use": ["paint"]},
                 passes=[{"name": "paint", "source": "paint.comp", "after": "raymarch", "writes": ["frame"]}])
    assert Image.open(next((folder / "frames").iterdir())).getcolors() == [(48 * 32, (0, 255, 0))]
