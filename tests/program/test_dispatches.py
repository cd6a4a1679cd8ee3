"""Views, arrays, addresses, samplers, loops and transfers, each under the validation layer."""

import json

import numpy as np
import pytest

from support import pyrobench, rows, summary
from workloads import buffer, glsl, image, outputs, refusal, why_skipped, workload_file

Y = {"y": buffer("uint32", 64)}
OUT = "layout(binding = 0) writeonly buffer Y { uint y[]; };"
FLOATS = "layout(binding = 0) writeonly buffer Y { float y[]; };"
COUNT = list(range(256))
TWINS = {"variants": [{"name": "default"}, {"name": "twin"}]}
INCREMENT = {"s.comp": glsl(OUT + "layout(binding = 1) readonly buffer X { uint x[]; };"
                            "layout(push_constant) uniform P { uint by; };\ny[i] = x[i] + by;")}


def step(source="x", target="y", by=1, **keys):
    return {"source": "s.comp", "threads": 64, "bind": {"X": source, "Y": target}, "values": {"by": by}, **keys}


def checks(folder):
    return {row["check"] for row in summary(folder / "run").values()}


def test_an_array_of_descriptors_takes_views_and_its_length_may_be_a_constant(tmp_path):
    source = glsl("layout(constant_id = 0) const int N = 2; layout(set = 5, binding = 1) buffer X { uint v[]; } x[N];\n"
                  "x[N - 1].v[i] = x[0].v[i] + x[1].v[i] + x[1].v.length();")
    resources = {**Y, "a": buffer("uint32", 256, fill=COUNT)}
    bind = {"5:1": ["a", {"resource": "a", "offset": 256, "size": 512}, "y"]}
    assert list(outputs(tmp_path, {"s.comp": source}, resources, bind=bind, values={"N": 3}, scenario=TWINS)["y"]) == [2 * i + 192 for i in range(64)]
    assert checks(tmp_path) == {"pass"}
    assert "it has 3 items, but s.comp declares an array of 4" in refusal(tmp_path, {"s.comp": source}, resources, bind=bind, values={"N": 4})
    bind["5:1"][1]["offset"] = 4
    assert "minStorageBufferOffsetAlignment" in why_skipped(tmp_path, {"s.comp": source}, resources, bind=bind, values={"N": 3})


def test_addresses_and_wide_values(tmp_path):
    source = glsl("""#extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
        layout(buffer_reference) buffer Words { uint64_t v[]; };
        layout(buffer_reference) buffer Node;
        layout(buffer_reference) buffer Node { Node next; };
        layout(push_constant) uniform P { Words target; uvec2 source; Node list; uint64_t big; };
        layout(binding = 0) uniform U { Words more[2]; int64_t small; };
        target.v[i] = Words(source).v[i] + big + more[1].v[0] + uint64_t(small) + WRONG;""")
    big = 2 ** 63 + 1
    x = np.arange(66, dtype=np.uint64) + 2 ** 60
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", np.array([int(each) + big + 2 ** 60 - 2 for each in x[2:]], np.uint64))
    values = {"target": {"address": "y"}, "source": {"address": {"resource": "x", "offset": 16}}, "big": big,
              "more": [0, {"address": "x"}], "small": -2}
    resources = {"x": buffer("uint64", 66, **{"from": "x.npy"}), "y": buffer("uint64", 64)}
    workload = {"parameters": {"WRONG": 0}, "expect": {"y": {"file": "y.npy"}}}
    got = outputs(tmp_path, {"s.comp": source}, resources, workload, bind={}, values=values)["y"]
    assert got.dtype == np.uint64 and list(got) == list(np.load(tmp_path / "y.npy")) and checks(tmp_path) == {"pass"}
    pyrobench("run", tmp_path / "s.json", "--set", "WRONG=1", "--out", tmp_path / "wrong", code=1)
    assert "it is an address" in refusal(tmp_path, {"s.comp": source}, resources, workload, bind={}, values={**values, "target": 64})


def test_bfloat16_is_rounded_and_checked_as_such(tmp_path):
    source = glsl("#extension GL_EXT_shader_16bit_storage : require\nlayout(binding = 0) writeonly buffer Y { uint16_t y[]; };"
                  "layout(binding = 1) readonly buffer X { uint16_t x[]; };\ny[i] = uint16_t(uint(x[i]) + 128);")
    got = outputs(tmp_path, {"s.comp": source}, {"x": buffer("bfloat16", 64, fill=[1.01, -3e30]), "y": buffer("bfloat16", 64)})["y"]
    assert got[0] == 2 * (1 + 2 ** -7) and got[1] == pytest.approx(-6e30, rel=2 ** -8)


def test_mips_layers_and_cubes(tmp_path):
    texels = np.random.default_rng(1).random((6, 8, 8), np.float32)
    np.save(tmp_path / "t.npy", texels)
    source = glsl(FLOATS + "layout(binding = 1) uniform sampler2DArray all; layout(binding = 2) uniform sampler2D one;"
                  "layout(binding = 3) uniform samplerCube cube; layout(binding = 4, r32f) readonly uniform image1D row;\n"
                  "y[0] = textureQueryLevels(all); y[1] = texelFetch(all, ivec3(1, 0, 4), 2).x; y[2] = texelFetch(one, ivec2(3, 2), 0).x;"
                  "y[3] = textureLod(cube, vec3(0, -1, 0), 3).x; y[4] = imageLoad(row, 2).x;", 1)
    resources = {"y": buffer("float32", 5), "t": image("r32f", 8, 8, layers=6, mips="all", **{"from": "t.npy"}),
                 "row": image("r32f", 3, fill=[1, 2, 3])}
    bind = {"y": "y", "all": "t", "one": {"resource": "t", "mip": 1, "layer": 5}, "cube": ["t", "point"], "row": "row"}
    got = outputs(tmp_path, {"s.comp": source}, resources, threads=1, bind=bind)["y"]
    assert got == pytest.approx([4, texels[4, :4, 4:].mean(), texels[5, 4:6, 6:].mean(), texels[3].mean(), 3], rel=1e-5)
    assert "with 6 layers" in refusal(tmp_path, {"s.comp": source}, resources, threads=1, bind={**bind, "one": "t"})


def test_a_loop_builds_a_pyramid_and_each_level_is_checked(tmp_path):
    texels = np.random.default_rng(2).random((16, 16), np.float32)
    np.savez(tmp_path / "t.npz", t=texels, last=texels.min().reshape(1, 1))
    source = glsl("layout(binding = 0) uniform sampler2D fine; layout(binding = 1, r32f) writeonly uniform image2D coarse;\n"
                  "ivec2 at = ivec2(gl_GlobalInvocationID); imageStore(coarse, at, textureLod(fine, (at + 0.5) / imageSize(coarse), 0));", 1)
    dispatch = {"source": "s.comp", "groups": ["8 / 2 ^ i", "8 / 2 ^ i"],
                "bind": {"fine": [{"resource": "t", "mip": "i"}, "min"], "coarse": {"resource": "t", "mip": "i + 1"}}}
    workload = {"dispatches": [{"repeat": "ceil(log2(2 ^ 29)) - 25", "index": "i", "dispatches": [dispatch]}],
                "expect": {"t.mip4": {"file": "t.npz", "array": "last"}}}
    got = outputs(tmp_path, {"s.comp": source}, {"t": image("r32f", 16, 16, mips="all", **{"from": "t.npz"})}, workload)
    assert np.array_equal(got["t.mip2"], texels.reshape(4, 4, 4, 4).min(axis=(1, 3))) and checks(tmp_path) == {"pass"}


def test_hlsl_writes_an_array_of_images_in_their_format(tmp_path):
    source = "RWTexture2D<float4> t[2];\n[numthreads(1, 1, 1)] void main() { t[0][uint2(0, 0)] = 0.2; t[1][uint2(0, 0)] = 1; }"
    got = outputs(tmp_path, {"s.hlsl": source}, {"a": image("rgba8", 1, 1), "b": image("rgba8", 1, 1)}, threads=1, bind={"t": ["a", "b"]})
    assert (got["a"][0, 0, 0], got["b"][0, 0, 3]) == (51, 255)


def test_ways_to_sample(tmp_path):
    # The texels are 2 and 4 in the first row, and 6 and 8 in the second.
    ways = {"max": ("0.5, 0.5", 8), "point_border_white": ("-1, 0.25", 1), "point_border": ("2, 2", 0), "point_mirroronce": ("-0.75, -5", 8),
            "point_repeatu_clampv": ("1.25, 1.25", 6), "linear_unnormalized": ("1, 0.5", 3)}
    body = "".join(f"y[{i}] = textureLod(t[{i}], vec2({place}), 0).x;" for i, (place, _) in enumerate(ways.values()))
    source = glsl(FLOATS + f"layout(binding = 1) uniform sampler2D t[{len(ways)}];\n{body}", 1)
    resources = {"y": buffer("float32", len(ways)), "t": image("r32f", 2, 2, fill=[2, 4, 6, 8])}
    got = outputs(tmp_path, {"s.comp": source}, resources, threads=1, bind={"y": "y", "t": [["t", way] for way in ways]})["y"]
    assert list(got) == [value for _, value in ways.values()]


@pytest.mark.parametrize("turns", [4, 5])
def test_the_last_result_of_a_loop_is_under_the_name_that_it_reads(tmp_path, turns):
    inner = {"repeat": 1, "index": "j", "dispatches": [step(by="10 * i + j + 1")]}
    loop = {"repeat": turns, "index": "i", "swap": [["x", "y"]], "dispatches": [inner]}
    resources = {"x": buffer("uint32", 64, fill=COUNT), "y": buffer("uint32", 64, fill=999), "z": buffer("uint32", 64)}
    got = outputs(tmp_path, INCREMENT, resources, {"dispatches": [loop, step("x", "z")]}, TWINS)
    total = sum(10 * i + 1 for i in range(turns))
    assert (got["x"][3], got["z"][3], checks(tmp_path)) == (3 + total, 4 + total, {"pass"})


def test_transfers_overlapping_dispatches_and_counts_from_a_buffer(tmp_path):
    half = {"resource": "y", "offset": 256}
    dispatches = [{"fill": "x", "value": 1}, {"fill": "t", "value": 0.2}, {"copy": "t", "to": "u"}, {"fill": "halves", "value": 1.5},
                  step("zeros", "counts"), step(by=1, barrier=False), step("x", "z", 2),
                  {**step("z", half, 4), "threads": None, "groups": {"resource": "counts", "offset": 8}},
                  {"copy": {"resource": "z", "size": 8}, "to": {"resource": "y", "offset": 4, "size": 8}, "name": "patch"}]
    resources = {**{name: buffer("uint32", 64) for name in ("x", "z", "zeros", "counts")}, "y": buffer("uint32", 128),
                 "t": image("rgba8", 2, 2), "u": image("rgba8", 2, 2), "halves": buffer("float16", 3)}
    got = outputs(tmp_path, INCREMENT, resources, {"dispatches": dispatches})
    assert list(got["y"][[0, 1, 2, 3, 64, 127]]) == [2, 3, 3, 2, 7, 7] and set(got["u"].flat) == {51} and list(got["halves"]) == [1.5] * 3
    assert {row["pass"] for row in rows(tmp_path / "run/passes.csv")} == {"fill", "copy", "s", "patch"}


def test_a_wrong_view_or_mip_level_fails_though_a_later_step_reads_the_resource(tmp_path):
    low, high = ({"resource": "y", "offset": offset, "size": 256} for offset in (0, 256))
    levels = [{"fill": {"resource": "t", "mip": 1}, "value": "LEVEL"}, {"copy": {"resource": "t", "mip": 1}, "to": "u"}]
    resources = {"x": buffer("uint32", 64), "y": buffer("uint32", 128), "z": buffer("uint32", 64), "t": image("r32f", 2, 2, mips=2),
                 "u": image("r32f", 1, 1, scratch=True)}
    workload = {"parameters": {"BY": 1, "LEVEL": 1}, "dispatches": [step("x", low, "BY"), step("x", high), step(high, "z"), *levels]}
    variants = [{"name": "first"}, {"name": "twin"}, {"name": "view", "BY": 2}, {"name": "level", "LEVEL": 2}]
    pyrobench("run", workload_file(tmp_path, INCREMENT, resources, workload, {"variants": variants}), "--out", tmp_path / "run", code=1)
    assert [row["check"] for row in summary(tmp_path / "run").values()] == ["pass", "pass", "fail", "fail"]


def test_without_its_barrier_a_dispatch_really_overlaps_the_next(tmp_path):
    resources = {name: buffer("uint32", 64) for name in "xyz"}
    with pytest.raises(AssertionError, match="HAZARD"):
        outputs(tmp_path, INCREMENT, resources, {"dispatches": [step(barrier=False), step("y", "z")]})


def test_a_subgroup_size_is_required(tmp_path):
    source = {"s.comp": glsl("#extension GL_KHR_shader_subgroup_arithmetic : require\n" + OUT + "\ny[i] = subgroupAdd(1u);")}
    size = json.loads(pyrobench("devices", "--json").stdout)[0]["subgroup_size"]
    assert set(outputs(tmp_path, source, Y, subgroup_size=size)["y"]) == {size}
    assert "needs subgroups of 1; the device has" in why_skipped(tmp_path, source, Y, subgroup_size=1)


def loop(**keys):
    return {"repeat": 2, "dispatches": [step()], **keys}


@pytest.mark.parametrize("entry, message", [
    (step(groups=1), 'dispatches[0]: a dispatch needs one of "threads" and "groups"'),
    ({**step(), "threads": None, "groups": {"resource": "x", "offset": 248}}, "groups: the view ends after the 256 bytes of x"),
    (step({"resource": "x", "mip": 1}), "bind.X: x is a buffer of uint32, so a view of it has `offset` and `size`"),
    (step(["x", "y"]), "bind.X: only an array takes a list"),
    (step(by={"address": "x"}), "values.by: it comes to an address"),
    (step(by="2 <= 3 <= 4"), "comparisons do not chain"),
    (step(subgroup_size=24), "a power of two"),
    (loop(swap=[["x", "t"]]), "swap[0]: found"),
    (loop(swap=[["x", "q"]]), 'swap[0]: "q" is no resource'),
    (loop(index="i", dispatches=[loop(index="i")]), "dispatches[0].index"),
    (loop(repeat=10000, dispatches=[loop(repeat=10000, dispatches=[loop(repeat=10000, dispatches=[])])]), "over 10000 steps"),
    (loop(dispatches=[loop(dispatches=[loop(dispatches=[loop(dispatches=[loop()])])])]), "nested more deeply"),
    ({"copy": "x", "to": "t"}, "a copy needs two buffers"),
    ({"copy": "x", "to": {"resource": "y", "size": 8}}, "it copies 256 bytes to 8"),
    ({"copy": "x", "to": "x"}, "overlap"),
    ({"copy": {"resource": "t", "mip": 1}, "to": "t"}, "t has only 1 mip level"),
    ({"fill": "x", "value": -1}, "cannot hold -1"),
    ({"fill": {"resource": "x", "offset": 2}, "value": 1}, "multiples of 4"),
])
def test_a_bad_step_is_refused_with_its_key(tmp_path, entry, message):
    error = refusal(tmp_path, INCREMENT, {**Y, "x": buffer("uint32", 64), "t": image("r32f", 8, 8)}, {"dispatches": [entry, step()]})
    assert message in error and "s.json" in error
