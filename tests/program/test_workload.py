"""A scenario's own workload: what its shaders get, and how their outputs are judged."""

import json
import shutil
import subprocess

import jsonschema
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from support import MARK, STEADY, as_a_user, pyrobench, rows, summary
from workloads import SCALE, X, buffer, image, outputs, run_scale, scale

RANDOM = np.random.default_rng(1)


def run_example(installed, folder, name, inputs, *flags):
    """With these arrays in place of its random ones. Returns its cases, and a way to load their outputs."""
    examples = shutil.copytree(installed / "share/pyrobench/examples", folder / "examples")
    scenario = json.loads((examples / f"{name}.json").read_text())
    jsonschema.validate(scenario, json.loads(as_a_user(installed, folder, "scenario", "--schema", examples / f"{name}.json").stdout))
    for resource, array in inputs.items():
        np.save(examples / f"{resource}.npy", array)
        declared = scenario["workload"]["resources"][resource]
        scenario["workload"]["resources"][resource] = {key: declared[key] for key in declared.keys() - {"random", "range"}} | {"from": f"{resource}.npy"}
    (examples / f"{name}.json").write_text(json.dumps(scenario))
    as_a_user(installed, folder, "run", f"examples/{name}.json", "--out", "run", "--validate", "--rounds", 1, "--set", "measure.steps=1",
              "--set", "capture.fields=true", *flags)
    cases = summary(folder / "run")
    assert {row["check"] for row in cases.values()} == {"pass"}
    return cases, lambda variant, output: np.load(folder / f"run/fields/{variant}/{output}.npy")


def test_the_matrix_product_matches_numpy(installed, tmp_path):
    a, b = RANDOM.normal(size=(2, 45, 45))
    cases, load = run_example(installed, tmp_path, "matrix_product", {"a": a, "b": np.asfortranarray(b)},
                              "--set", "N=45", "--set", "THREADS=8", "--set", "PER_THREAD=1,4,32", "--set", "DEPTH=16")
    assert list(cases) == ["THREADS8-PER_THREAD1-DEPTH16", "THREADS8-PER_THREAD4-DEPTH16"]
    for variant in cases:
        assert load(variant, "c") == pytest.approx(a @ b, abs=1e-4)
    assert rows(tmp_path / "run/passes.csv")[0]["bytes"] == str(3 * 45 * 45 * 4)


def test_the_radix_sort_matches_numpy(installed, tmp_path):
    keys = RANDOM.integers(0, 2 ** 32, 3001, np.uint32)
    cases, load = run_example(installed, tmp_path, "radix_sort", {"keys": keys}, "--set", "N=3001", "--set", "GROUP=64", "--set", "PER_THREAD=8,32")
    for variant in cases:
        assert np.array_equal(load(variant, "keys"), np.sort(keys))


def test_the_blur_matches_scipy_and_becomes_a_frame(installed, tmp_path):
    sharp = RANDOM.integers(0, 256, (21, 37, 4), np.uint8)
    cases, load = run_example(installed, tmp_path, "blur", {"sharp": sharp}, "--set", "WIDTH=37", "--set", "HEIGHT=21", "--set", "WIDE=32")
    expected = ndimage.gaussian_filter(sharp / 255, (2, 2, 0), mode="nearest", truncate=3)
    for variant in ("warm-WIDE32", "cold-WIDE32"):
        assert load(variant, "blurred") == pytest.approx(expected, abs=1.5e-3)
        assert np.array(Image.open(tmp_path / f"run/frames/{variant}_0001.png")) == pytest.approx(255 * expected[..., :3], abs=1)
    assert [row["pass"] for row in rows(tmp_path / "run/passes.csv")] == ["across", "down"] * 2


def test_the_unity_sweep_matches_numpy(installed, tmp_path):
    pressure, divergence = RANDOM.random((10, 10, 10, 4)), RANDOM.random((5, 5, 5, 4)).astype(np.float16)
    cases, load = run_example(installed, tmp_path, "red_black", {"pressure": pressure, "divergence": divergence}, "--set", "SIDE=10")
    source = ndimage.zoom(divergence.astype(float), (2, 2, 2, 1), order=1, mode="nearest", grid_mode=True)
    for colour in (0, 1):
        padded = np.pad(pressure, [(1, 1)] * 3 + [(0, 0)])
        around = sum(np.roll(padded, shift, axis) for axis in range(3) for shift in (1, -1))[1:-1, 1:-1, 1:-1]
        own = np.indices((10, 10, 10)).sum(axis=0) % 2 == colour
        pressure[own] += 1.5 * ((around - source) / 6 - pressure)[own]
    assert load("fp32", "pressure") == pytest.approx(pressure, abs=3e-4)
    assert load("fp16", "pressure") == pytest.approx(pressure, abs=5e-3) and load("fp16", "pressure").dtype == np.float16


def test_a_wrong_variant_fails_its_check_and_gets_no_speed_up(tmp_path):
    source = SCALE.replace("if (i < n) y[i] += a * x[i];", """if (LEFT_OUT < N && i < n - LEFT_OUT) y[i] += a * x[i] + float(y.length() - n);
      if (i == 7 && NAN == 1) y[i] = uintBitsToFloat(0x7FC00000u);""")
    members = {"source": source, "workload.parameters": {"N": len(X), "GROUP": 32, "LEFT_OUT": 0, "NAN": False},
               "variants": [{"name": "right"}, {"name": "lazy", "LEFT_OUT": 1}, {"name": "nan", "NAN": True}, {"name": "wide", "GROUP": 4096},
                            {"name": "idle", "LEFT_OUT": "N"}]}
    for name, expect in {"file": {}, "first": {"workload.expect": None}}.items():
        right, lazy, nan, wide, idle = summary(run_scale(tmp_path / name, code=1, **members, **expect)).values()
        assert [(row["check"], row["speedup"]) for row in (right, lazy, nan, idle)] == [("pass", "1")] + [("fail", "")] * 3
        assert float(lazy["output_error"]) == pytest.approx(2 / np.linalg.norm(1 + 2 * X), rel=1e-5) and lazy["frame_ms"]
        assert nan["check_fault"] == "y has NaN, first at y[7]"
        assert wide["status"] == "skipped" and "maxComputeWorkGroupSize[0] is" in wide["reason"]
    assert list(right)[:8] == ["case", "scenario", "variant", "N", "GROUP", "LEFT_OUT", "NAN", "status"] and right["case"] == "s/right"
    assert not {"grid", "look", "iterations"} & {column for path in (tmp_path / "file/run").glob("*.csv") for column in rows(path)[0]}


def test_each_size_has_its_own_baseline_and_a_hang_fails_one_case(tmp_path):
    source = SCALE.replace("void main() {", f"#if GROUP == 8\n{MARK}\n#else\nvoid main() {{\n#endif")
    members = {"workload.expect": None, "workload.resources.x": {"buffer": "float32", "shape": "N", "random": 1},
               "variants": [{"name": "small", "N": 64}, {"name": "small-16", "N": 64, "GROUP": 16}, {"name": "hangs", "GROUP": 8}, {"name": "orphan"}]}
    cases = summary(run_scale(tmp_path, source=source, code=3, env=STEADY | {"FAKE_VULKAN_HANG": "0"}, **members))
    assert [(row["status"], row["check"]) for row in cases.values()] == [("ok", "pass"), ("ok", "pass"), ("failed", ""), ("ok", "unchecked")]
    assert float(cases["small-16"]["speedup"]) == pytest.approx(0.5, rel=0.01) and "hangs crashed or hung" in cases["orphan"]["reason"]


MIXED = """
#pragma kernel Unused
#pragma kernel Mix
struct Light { float3 colour; int count; };
cbuffer Constants { float2x2 turn; Light lights[2]; bool flip; };
float unused;
Texture2D<float> ramp;
SamplerState sampler_point_repeat, other;
RWTexture2D<float4> wide, narrow;
RWTexture2D<uint> counts;
RWStructuredBuffer<float> first, second;
[numthreads(1, 1, 1)] void Unused() { first[0] = unused; }
[numthreads(2, 1, 1)] void Mix(uint3 id : SV_DispatchThreadID) {
  first[id.x] = mul(turn, float2(1, 10))[id.x] + (flip ? lights[1].colour.z * lights[1].count : 0);
  second[id.x] = id.x == 0 ? ramp.SampleLevel(sampler_point_repeat, float2(1.3, 0.5), 0) : ramp.SampleLevel(other, float2(1.5, 0.5), 0);
  wide[id.xy] = 1.0 / 3;
  narrow[id.xy] = 1.0 / 3;
  InterlockedAdd(counts[uint2(0, 0)], 5);
}"""


def test_values_samplers_and_formats_reach_an_hlsl_shader(tmp_path):
    (tmp_path / "mixed.compute").write_text(MIXED.replace("\n", "\r\n"), encoding="utf-8-sig")
    pair = {"buffer": "float32", "shape": [2]}
    resources = {"first": pair, "second": pair, "ramp": {"image": "r16f", "shape": [1, 2], "fill": [1, 3]}, "wide": {"image": "rgba32f", "shape": [1, 2]},
                 "narrow": {"image": "rg8", "shape": [1, 2]}, "counts": {"image": "r32ui", "shape": [1, 1], "fill": 1}}
    dispatch = {"source": "mixed.compute", "entry": "Mix", "threads": 2, "repeat": 3, "bind": {name: name for name in resources} | {"other": "linear_mirror"},
                "values": {"turn": [[1, 2], [3, 4]], "lights": [[0, 0, 0, 0], [0, 0, 100, "-3"]], "flip": True}}
    folder = run_scale(tmp_path, "--validate", workload={"resources": resources, "dispatches": [dispatch]}, capture={"fields": True})
    outputs = {path.stem: np.load(path).ravel().tolist() for path in (folder / "fields/default").iterdir()}
    assert outputs == {"first": [-279, -257], "second": [1, 2], "wide": [np.float32(1 / 3)] * 8, "narrow": [85] * 4, "counts": [31]}


PACKED = """
#pragma kernel Move
#pragma multi_compile SLOW FAST
#pragma multi_compile_local _ DOUBLE
struct Particle { float3 place; float2x3 turn; float ages[2]; float3 speed; };
RWStructuredBuffer<Particle> particles;
RWTexture3D<float3> flow;
[numthreads(2, 1, 1)] void Move(uint3 id : SV_DispatchThreadID) {
  Particle own = particles[id.x];
#if defined(SLOW) && !defined(DOUBLE)
  flow[id] = float3(own.turn[1][0], own.ages[1], own.speed.z);
#else
  flow[id] = own.place;
#endif
}"""


def test_hlsl_is_packed_and_configured_as_in_unity(tmp_path):
    (tmp_path / "packed.compute").write_text(PACKED)
    resources = {"particles": {"buffer": "float32", "shape": [2, 14], "fill": list(range(28))}, "flow": {"image": "rgba16f", "shape": [1, 1, 2]}}
    workload = {"parameters": {"FAST": False, "DOUBLE": False}, "resources": resources,
                "dispatches": [{"source": "packed.compute", "threads": 2, "bind": {name: name for name in resources}}]}
    folder = run_scale(tmp_path, "--validate", workload=workload, code=1, capture={"fields": True}, variants=[{"name": "slow"}, {"name": "fast", "FAST": True}])
    assert np.load(folder / "fields/slow/flow.npy").ravel().tolist() == [4, 10, 13, 0, 18, 24, 27, 0]
    assert np.load(folder / "fields/fast/flow.npy").ravel().tolist() == [0, 1, 2, 0, 14, 15, 16, 0]

    source = """Texture2D<float> ramp; SamplerState point_clampU_repeatV; RWStructuredBuffer<float> y;
        [numthreads(1, 1, 1)] void main() { y[0] = ramp.SampleLevel(point_clampU_repeatV, 1.25, 0); }"""
    resources = {"ramp": image("r16f", 2, 2, fill=[1, 2, 3, 4]), "y": buffer("float32", 1)}
    assert outputs(tmp_path / "wraps", {"s.compute": source}, resources, threads=1)["y"] == [2]


def test_a_uniform_block_sees_what_the_dispatch_before_wrote(tmp_path):
    (tmp_path / "choose.comp").write_text("#version 460\nlayout(binding = 0) buffer Gain { float gain; };\nvoid main() { gain = 2.0; }")
    source = SCALE.replace("void main", "layout(binding = 2) uniform Gain { float gain; };\nvoid main").replace("a * x", "gain * x")
    dispatches = [{"source": "choose.comp", "threads": 1, "bind": {"Gain": "gain"}},
                  {"source": "scale.comp", "threads": ["N"], "bind": {"X": "x", "y": "y", "Gain": "gain"}, "values": {"a": 0, "n": "N"}}]
    members = {"source": source, "workload.resources.gain": {"buffer": "float32", "shape": [4]}, "workload.dispatches": dispatches}
    assert summary(run_scale(tmp_path, "--validate", **members))["default"]["check"] == "pass"


def test_a_huge_marker_or_another_shape_hides_no_fault(tmp_path):
    source = SCALE.replace("if (i < n) y[i] += a * x[i];", "if (i < n) y[i] = i == 0 ? 3.4e38 : A * x[i];").replace("float a; ", "")
    members = {"workload.expect": None, "workload.parameters": {"N": len(X), "GROUP": 32, "A": 2, "PAD": 0}, "workload.resources.y.shape": ["N + PAD"],
               "workload.dispatches.0.values.a": None, "capture": {"fields": True},
               "variants": [{"name": "right"}, {"name": "wrong", "A": 3}, {"name": "padded", "PAD": 4}]}
    right, wrong, padded = summary(run_scale(tmp_path, source=source, code=1, **members)).values()
    assert (right["check"], wrong["check"], float(wrong["output_error"])) == ("pass", "fail", pytest.approx(0.5))
    assert (padded["check"], padded["speedup"]) == ("fail", "") and "another shape than that of right, (1001,)" in padded["check_fault"]

    golden = scale(tmp_path, **{"workload.expect.y.file": "run/fields/right/y.npy"})
    assert "which the scenario reads" in pyrobench("run", golden, "--force", "--out", tmp_path / "run", code=2).stderr
    assert (tmp_path / "run/fields/right/y.npy").exists()


def test_spirv_with_several_sets_and_constants_for_its_group(tmp_path):
    source = SCALE.replace("local_size_x = GROUP", "local_size_x_id = 0").replace("binding = 1", "set = 1, binding = 0").replace(
        "void main() {", "layout(constant_id = 1) const bool on = false;\nshared float room[gl_WorkGroupSize.x * 512];\n"
                         "void main() {\n  room[gl_LocalInvocationID.x] = 0.0;\n  barrier();\n  if (!on || room[0] != 0.0) return;")
    scenario = scale(tmp_path, source, matrix={"GROUP": [4, 128]}, **{"workload.dispatches.0.source": "scale.spv",
                     "workload.dispatches.0.values": {"a": 2, "n": "N", "on": True, "local_size_x": "GROUP"}})
    subprocess.run(["glslc", "--target-env=vulkan1.2", "scale.comp", "-o", "scale.spv"], cwd=tmp_path, check=True)
    pyrobench("run", scenario, "--validate", "--out", tmp_path / "run")
    small, large = summary(tmp_path / "run").values()
    assert small["check"] == "pass" and "needs 262144 bytes of shared memory; maxComputeSharedMemorySize" in large["reason"]


FIRST = "workload.dispatches.0."
BAD = [
    ({FIRST + "bind.X": None}, 'workload.dispatches[0].bind: it lacks "X", which scale.comp declares as a buffer of float32'),
    ({FIRST + "bind.X": "z"}, 'bind.X: "z" is no resource'),
    ({FIRST + "bind.Xs": "x"}, 'scale.comp has no "Xs"'),
    ({FIRST + "values.a": None}, 'values: it lacks "a", which scale.comp uses'),
    ({FIRST + "values.a": [1, 2]}, "values.a: it has 2 numbers, but scale.comp declares 1"),
    ({FIRST + "values.n": "N / 2"}, "values.n: it comes to 500.5, but scale.comp declares it as int32"),
    ({FIRST + "threads": ["N / GROOP"]}, 'threads[0]: in "N / GROOP", GROOP is no parameter with a number (did you mean "GROUP"?)'),
    ({"workload.require": ["N / (GROUP - 32) > 1"]}, "require[0]: in \"N / (GROUP - 32) > 1\", there is a division by zero"),
    ({"workload.require": ["N % 2 == 0"]}, "require: no combination"),
    ({"workload.resources.y.buffer": "int32"}, "bind.y: y is a buffer of int32, but scale.comp declares a buffer of float32"),
    ({"workload.resources.y": {"image": "r32f", "shape": [4, 4]}}, "y is a 2D image of r32f, but scale.comp declares a buffer"),
    ({"workload.resources.y.shape": [1e6, 1e6]}, "resources.y.shape: it comes to 4000000000000 bytes; the limit is 4 GiB"),
    ({"matrix": {"N": [1001, 1000]}}, "x.npy has the shape (1001,), but x has (1000,)"),
    ({"workload.expect.y.file": "z.npy"}, "workload.expect.y.file: cannot read"),
    ({"workload.expect": {"x": {}}}, "no dispatch writes x"),
    ({"workload.resources.y.scratch": True}, "expect.y: y is scratch, and so is never checked"),
    ({"workload.expect.y.order": "sorted"}, "expect.y.order"),
    ({"workload.expect.y.rtol": -1}, "expect.y.rtol: it comes to -1"),
    ({"matrix": {"GROOP": [1]}}, 'did you mean "GROUP"'),
    ({"workload.parameters.status": 1}, "parameters.status: a parameter needs a name"),
    ({"grids": [8]}, "grids"),
]


@pytest.mark.parametrize("members, message", BAD, ids=[message for _, message in BAD])
def test_bad_input_names_its_file_and_key_and_writes_nothing(tmp_path, members, message):
    error = pyrobench("run", scale(tmp_path, **members), "--out", tmp_path / "run", code=2).stderr
    assert message in error and "s.json" in error and not (tmp_path / "run").exists()


def test_a_compile_error_names_its_line_and_the_parameters(tmp_path):
    error = pyrobench("run", scale(tmp_path, SCALE.replace("a * x", "b * x")), "--dry-run", code=2).stderr
    assert "scale.comp:8:" in error and "GROUP=32" in error


@pytest.mark.parametrize("shader, flags", [("red_black.compute", ()), ("blur.comp", ("--set", "WIDE=16")), ("scale.comp", ())])
def test_a_starting_scenario_runs(installed, tmp_path, shader, flags):
    shutil.copytree(installed / "share/pyrobench/examples", tmp_path, dirs_exist_ok=True)
    (tmp_path / "scale.comp").write_text(SCALE.replace("460", "460\n#ifndef GROUP\n#define GROUP 64\n#endif"))
    starter = json.loads(as_a_user(installed, tmp_path, "scenario", "--from", shader, *flags).stdout)
    parameters = starter["workload"]["parameters"]
    assert len(starter["workload"]["dispatches"]) == (2 if shader.endswith("compute") else 1) and parameters.get("GROUP", 64) == 64
    parameters[list(parameters)[-1]] = 8
    (tmp_path / "starter.json").write_text(json.dumps(starter))
    result = as_a_user(installed, tmp_path, "run", "starter.json", "--rounds", 1, "--json")
    assert json.loads(result.stdout)["cases"][0]["check"] == "unchecked" and "only held to itself" in result.stderr
