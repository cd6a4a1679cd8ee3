"""HLSL computes what it would in Direct3D, or is refused."""

import numpy as np
import pytest

from hlsl_meanings import DECLARATIONS, MEANINGS, WAVES
from workloads import buffer, outputs, refusal

CONSTANTS = "#define F(x) ((float)(x))\n#define I(x) ((int)(x))\n#define U(x) ((uint)(x))\n"
LOADED = "#define F(x) ((float)(x) + zero[0])\n#define I(x) ((int)(x) + (int)zero[0])\n#define U(x) ((uint)(x) + zero[0])\n"
RESOURCES = {"zero": buffer("uint32", 1), "points": buffer("float32", 12, fill=list(range(12))), "bytes": buffer("uint32", 10, fill=list(range(10))),
             "words": buffer("uint32", 6), "counts": buffer("uint32", 8), "signedCounts": buffer("int32", 2)}


def shader_for(rows, numbers):
    lines = []
    for index, (text, _) in enumerate(rows):
        cut = max(text.rfind("; "), text.rfind("} ")) + 1
        lines.append(f"{{ {text[:cut]} result[{index}] = {text[cut:]}; }}")
    body = "\n".join(lines)
    return f"{numbers}StructuredBuffer<uint> zero;\nRWStructuredBuffer<float> result;{DECLARATIONS}[numthreads(1, 1, 1)] void main() {{\n{body}\n}}"


@pytest.mark.parametrize("numbers", [CONSTANTS, LOADED], ids=["constants", "loaded values"])
def test_operators_conversions_and_intrinsics_mean_what_the_reference_says(tmp_path, numbers):
    got = outputs(tmp_path, {"s.hlsl": shader_for(MEANINGS, numbers)}, {**RESOURCES, "result": buffer("float32", len(MEANINGS))}, threads=1)["result"]
    wrong = [f"{text} is {value}, not {right}" for (text, right), value in zip(MEANINGS, got) if value != pytest.approx(right, rel=2e-6, abs=1e-3)]
    assert not wrong, "\n".join(wrong)


def test_wave_intrinsics(tmp_path):
    body = "\n".join(f"result[{4 * index} + lane] = {text};" for index, (text, _) in enumerate(WAVES))
    source = f"RWStructuredBuffer<float> result;\n[numthreads(4, 1, 1)] void main(uint lane : SV_GroupIndex) {{\n{body}\n}}"
    got = outputs(tmp_path, {"s.hlsl": source}, {"result": buffer("float32", len(WAVES), 4)}, threads=4)["result"]
    assert [(text, values) for (text, right), values in zip(WAVES, got) if np.any(values != right)] == []


def test_a_constant_buffer_is_packed_as_in_direct3d(tmp_path):
    # Word i of the buffer holds i.
    members = {"weights[1]": 4, "gain": 5, "pair.y": 7, "wide.x": 8, "after": 11, "inner.a": 12, "inner.b.x": 13, "tail": 15,
               "turn._12": 20, "turn._21": 17, "last": 22, "rows._12": 25, "rows._21": 28, "pairs[1].y": 37, "end": 38, "late": 9, "early": 2}
    source = """struct Inner { float a; float2 b; };
        cbuffer Settings { float weights[2]; float gain; float2 pair; float3 wide; float after; Inner inner; float tail;
                           float2x2 turn; float last; row_major float2x3 rows; float2 pairs[2]; float end; };
        cbuffer Placed { float late : packoffset(c2.y); float early : packoffset(c0.z); };
        RWStructuredBuffer<float> result;
        [numthreads(1, 1, 1)] void main() {""" + "".join(f"result[{i}] = {name};" for i, name in enumerate(members)) + "}"
    resources = {"Settings": buffer("float32", 48, fill=list(range(48))), "result": buffer("float32", len(members))}
    got = outputs(tmp_path, {"s.hlsl": source}, resources, threads=1, bind={"Settings": "Settings", "Placed": "Settings", "result": "result"})
    assert dict(zip(members, got["result"])) == members


def test_uniforms_registers_and_the_defines_of_a_unity_kernel(tmp_path):
    source = """#pragma kernel Other
        #pragma kernel K SIZE=4*4 FAST // a comment
        const uint count;
        struct Light { float3 place; float power; };
        Light key, fill;
        cbuffer Far : register(b0, space2) { float far; };
        RWStructuredBuffer<float> result : register(u0);
        StructuredBuffer<float> a : register(t0, space1);
        StructuredBuffer<float> b : register(t16);
        [numthreads(1, 1, 1)] void K() {
        #ifdef FAST
          result[0] = SIZE; result[1] = count; result[2] = key.power; result[3] = fill.power; result[4] = far + a[0] + b[0];
        #endif
        }"""
    resources = {"result": buffer("float32", 5), "a": buffer("float32", 1, fill=10), "b": buffer("float32", 1, fill=100)}
    values = {"count": 3, "key": [0, 0, 0, 4], "fill": {"place": [1, 1, 1], "power": 5}, "far": 1}
    assert list(outputs(tmp_path, {"s.compute": source}, resources, threads=1, entry="K", values=values)["result"]) == [16, 3, 4, 5, 111]
    assert "fill.power" in refusal(tmp_path, {"s.compute": source}, resources, threads=1, entry="K", values={"count": 3, "far": 1, "power": 1})


@pytest.mark.parametrize("line, advice", [
    ("float2x2 m = y[0], n = y[1]; y[2] = (m == n);", "compare their rows"),
    ("float2x3 m = y[0]; float3x2 n = y[1]; y[2] = (m * n)[0][0];", "use mul()"),
    ("struct Pair { float a; int2 b; }; Pair p = {1, 2, 3}; y[0] = p.a;", "DXC"),
    ("uint low, high; asuint((double)y[0], low, high); y[1] = low;", "DXC"),
    ("add(t[uint2(0, 0)]);", "pass a variable"),
    ("int i = 0; y[0] = u.Load(int3(i++, 0, 0));", "into a variable first"),
    ("y[0] = msad4(1u, 2u, 3u).x;", "DXC"),
])
def test_what_cannot_be_made_right_is_refused_with_its_line_and_a_way_round(tmp_path, line, advice):
    files = {"s.hlsl": '#include "inner.hlsl"\n[numthreads(1, 1, 1)] void main() { f(); }',
             "inner.hlsl": "RWStructuredBuffer<float> y; RWTexture2D<float> t; Texture2D<float> u;\n"
                           f"void add(inout float x) {{ x++; }}\nvoid f() {{ {line} }}"}
    error = refusal(tmp_path, files, {"y": buffer("float32", 4)}, threads=1)
    assert "inner.hlsl:3:" in error and advice in error


@pytest.mark.parametrize("fault", ["y[0] = nothing;", "y[0] = noise(1);"])
@pytest.mark.parametrize("first", ["", '#include "inner.hlsl"'])
def test_an_error_has_its_line_whatever_comes_before(tmp_path, first, fault):
    source = f"{first}\nRWStructuredBuffer<float> y;\n[numthreads(A, B, 1)] void main() {{ y[0] *=\n  2;\n  {fault} }}"
    files = {"s.hlsl": source, "inner.hlsl": "\n\n\n"}
    workload = {"defines": {"A": 1, "B": 1}, "preamble": "inner.hlsl" if first else None}
    assert "s.hlsl:5: error" in refusal(tmp_path, files, {"y": buffer("float32", 4)}, workload)
