"""`explain` gives the counts that can be worked out by hand, and finds the faults that right outputs hide."""

import json
import re
import subprocess

import numpy as np
import pytest

from support import CHEAP, SOURCE, STEADY, planted, pyrobench, rows, run, scenario_file, summary
from workloads import buffer, glsl, image, workload_file

BUFFERS = "layout(binding = 0) readonly buffer X { float x[]; }; layout(binding = 1) writeonly buffer Y { float y[]; };"
LOCAL = "uint own = gl_LocalInvocationIndex;"


def explain(scenario, *flags, code=0, env=None):
    out = scenario.parent / "explained"
    result = pyrobench("explain", scenario, "--out", out, "--force", *flags, code=code, env=env)
    return out, result.stdout


def of_shaders(folder, shaders, threads=64, resources=None, **dispatch):
    """A scenario with one dispatch for each file."""
    resources = resources or {"x": buffer("float32", 256, random=1), "y": buffer("float32", threads)}
    dispatches = [{"source": name, "threads": threads, "bind": {each: each for each in resources}, **dispatch} for name in shaders]
    return workload_file(folder, shaders, resources, {"dispatches": dispatches})


def lines_of(out, *columns):
    return {(row["pass"], int(row["line"])): tuple(float(row[name]) if row[name] else None for name in columns) for row in rows(out / "lines.csv")}


def counted(out, *flags):
    pyrobench("explain", SOURCE / "tests/program/counted/scenario.json", "--set", "SIDE=256", "--out", out, *flags)
    return out


def test_six_kernels_have_the_counts_that_they_have_by_hand(tmp_path):
    lines = lines_of(counted(tmp_path, "--lanes", 32), "executions", "flops", "bytes_read", "bytes_written", "sectors_per_request", "bank_ways",
                     "active_lanes")
    cells = 256 * 256
    turns = cells // 16 * 8 * 33 // 2
    expected = {("scale", 7): (cells, 0, 4 * cells, 0, 4, None, 32),
                ("scale", 8): (cells, 2 * cells, 0, 4 * cells, 4, None, 32),
                ("strided", 7): (cells / 4, 0, cells, 0, 16, None, 32),
                ("transpose", 10): (cells, 0, 4 * cells, 0, 4, 1, 32),
                ("transpose", 13): (cells, 0, 0, 4 * cells, 4, 32, 32),
                ("padded", 13): (cells, 0, 0, 4 * cells, 4, 1, 32),
                ("divergent", 10): (turns, 2 * turns, 0, 0, None, None, 16.5),
                ("divergent", 15): (cells / 16, 0, 0, cells / 4, 4, None, 32),
                ("chain", 11): (cells, cells, 0, 0, None, None, 32)}
    assert {key: lines[key] for key in expected} == expected
    passes = {row["pass"]: row for row in rows(tmp_path / "bounds.csv")}
    assert int(passes["strided"]["touched_bytes"]) == 5 * cells and float(passes["scale"]["error"]) == 0
    assert rows(tmp_path / "faults.csv") == []


def test_lanes_model_another_card(tmp_path):
    lines = lines_of(counted(tmp_path, "--lanes", 64), "sectors_per_request", "bank_ways", "active_lanes")
    assert [lines[key] for key in (("strided", 7), ("padded", 13), ("divergent", 10))] == [(32, None, 64), (8, 1, 64), (None, None, 33)]


BRANCHES = f"""#version 460
{BUFFERS} layout(local_size_x = 64) in;
float twice(float v) {{
  if (v > 1e9) return 0;
  return v * 2;
}}
void main() {{
  uint i = gl_GlobalInvocationID.x;
  float v = x[i];
  if (i % 4 == 0)
    v += x[i + 64];
  else
    v *= x[0];
  for (uint turn = 0; turn < 8; ++turn) {{
    if (turn % 2 == i % 2) continue;
    v += x[turn];
  }}
  for (int turn = 0; turn < x[128 + i]; ++turn)
    v = twice(v);
  y[i] = v;
}}
"""


@pytest.mark.parametrize("compiler", [None, ["glslc", "-g", "-O0", "--target-env=vulkan1.0", "{source}", "-o", "{output}"]])
def test_branches_and_loops_that_depend_on_data(tmp_path, compiler):
    resources = {"x": buffer("float32", 256, fill=[1, 2, 3, 6]), "y": buffer("float32", 64)}
    out, _ = explain(of_shaders(tmp_path, {"s.comp": BRANCHES}, resources=resources, **({"compiler": compiler} if compiler else {})), "--lanes", 32)
    lines = lines_of(out, "executions", "active_lanes", "sectors_per_request")
    assert [lines["s", line] for line in (11, 13, 16, 5, 20)] == [(16, 8, 4), (48, 24, 1), (256, 16, 1), (192, 16, None), (64, 32, 4)]


def test_a_large_dispatch_is_sampled_within_its_stated_error(tmp_path):
    source = glsl(f"{BUFFERS}\nfloat v = x[0]; for (uint k = 0; k < gl_WorkGroupID.x * 7919 % 13; ++k) v = v * v; y[i] = v;", 8)
    groups = 20000
    out, _ = explain(of_shaders(tmp_path, {"s.comp": source}, 8 * groups))
    (row,) = rows(out / "bounds.csv")
    exact = 8 * sum(group * 7919 % 13 for group in range(groups))
    assert 0 < abs(int(row["flops"]) / exact - 1) < 1.5 * float(row["error"]) < 0.05 and int(row["bytes_written"]) == 32 * groups


def test_samples_and_texels_are_counted_and_a_module_without_lines_gets_its_listings(tmp_path):
    (tmp_path / "s.comp").write_text(glsl("layout(binding = 0) uniform sampler2D x; layout(binding = 1, rgba8) writeonly uniform image2D y;\n"
                                          "imageStore(y, ivec2(i % 8, i / 8), textureLod(x, vec2(i) / 64, 0) + texelFetch(x, ivec2(i % 8, 0), 0));"))
    subprocess.run(["glslc", tmp_path / "s.comp", "-o", tmp_path / "s.spv"], check=True)
    resources = {"x": image("rgba16f", 8, 8, random=1), "y": image("rgba8", 8, 8)}
    out, _ = explain(of_shaders(tmp_path, {"s.spv": (tmp_path / "s.spv").read_bytes()}, resources=resources))
    assert [(row["samples"], row["bytes_read"], row["bytes_written"]) for row in rows(out / "bounds.csv")] == [("64", "1024", "256")]
    (sampling,) = (row for row in rows(out / "lines.csv") if row["samples"] == "64")
    listing = out / "listings" / sampling["file"]
    assert "OpImageSampleExplicitLod" in listing.read_text().splitlines()[int(sampling["line"]) - 1]
    assert "textureLod" in listing.with_suffix(".spv.comp").read_text()


SHARED = f"{BUFFERS} shared float s[64]; shared uint n;"
SUBGROUPS = f"#extension GL_KHR_shader_subgroup_basic : require\n{SHARED}"
VECTORS = f"{BUFFERS} shared vec4 v[16];"
LONG_LOOP = "float v = 0; for (int k = 0; k < 5000; ++k) { s[own] = x[k % 256]; barrier(); v += s[63 - own]; barrier(); }"
# Each has its declarations, its body, and the kinds of fault in it.
SHADERS = {
    "past_the_end": (BUFFERS, "y[i + 1] = x[i];", {"out_of_bounds"}),
    "before_the_start": (BUFFERS, "y[i] = x[int(i) - 1];", {"out_of_bounds"}),
    "wrapped_offset": (BUFFERS, "y[i] = x[i + (i == 5 ? 1u << 30 : 0u)];", {"out_of_bounds"}),
    "local_array": (BUFFERS, "float a[4] = {x[0], x[1], x[2], x[3]}; y[i] = a[i % 5];", {"out_of_bounds"}),
    "next_row": (f"{BUFFERS} shared float t[9][8];", "t[own / 8][own % 8] = x[i]; barrier(); y[i] = t[own % 7][own / 7];", {"out_of_bounds"}),
    "no_barrier": (SHARED, "s[own] = x[i]; y[i] = s[own ^ 1];", {"race"}),
    "only_a_memory_barrier": (SHARED, "s[own] = x[i]; memoryBarrierShared(); y[i] = s[63 - own];", {"race"}),
    "no_second_barrier": (SHARED, "s[own] = x[i]; barrier(); float v = s[63 - own]; s[own] = v + 1; barrier(); y[i] = s[0];", {"race"}),
    "two_writers": (SHARED, "s[own / 2] = x[i]; barrier(); y[i] = s[0];", {"race"}),
    "reset_among_atomics": (SHARED, "if (own == 0) n = 0; atomicAdd(n, 1); barrier(); y[i] = n * x[i];", {"race"}),
    "after_a_long_loop": (SHARED, LONG_LOOP + "s[own] = v + own; y[i] = s[63 - own];", {"race"}),
    "never_written": (SHARED, "if (own < 60) s[own] = x[i]; barrier(); y[i] = s[63 - own];", {"uninitialized"}),
    "never_reset": (SHARED, "atomicAdd(n, 1); y[i] = x[i];", {"uninitialized"}),
    "part_of_a_vector": (VECTORS, "if (own < 62) v[own / 4][own % 4] = x[i]; barrier(); y[i] = dot(v[own % 16], vec4(1));", {"uninitialized"}),
    "unused_part": (VECTORS, "if (own % 4 < 3) v[own / 4][own % 4] = x[i]; barrier(); vec4 w = v[own % 16]; y[i] = length(w.xyz) + w.y;", set()),
    "dropped_later": (SHARED, "s[own] = x[i]; barrier(); float v = s[own - 1]; y[i] = own > 0 ? v : 0;", set()),
    "race_in_a_choice": (SHARED, "s[own] = x[i]; float v = s[own - 1]; y[i] = own > 0 ? v : 0;", {"race"}),
    "right": (SHARED, "s[own] = x[i]; barrier(); y[i] = s[63 - own];", set()),
    "right_for_long": (SHARED, LONG_LOOP + "y[i] = v;", set()),
    "one_value_from_all": (SHARED, "s[0] = x[0]; y[i] = s[0];", set()),
    "atomics": (SHARED, "if (own == 0) n = 0; barrier(); atomicAdd(n, 1); barrier(); y[i] = n * x[i];", set()),
    "within_a_subgroup": (SUBGROUPS, "s[own] = x[i]; subgroupBarrier(); y[i] = s[own ^ 1];", set()),
    "dropped": (SHARED, "s[own] = x[i]; barrier(); bool fits = own < 63; y[i] = mix(0.0, 2 * s[own + 1], fits);", set()),
    "wrongly_dropped": (SHARED, "s[own] = x[i]; barrier(); bool fits = own > 0; y[i] = mix(0.0, 2 * s[own + 1], fits);", {"out_of_bounds"}),
}


def test_each_planted_fault_is_found_on_its_line_and_no_right_shader_has_one(tmp_path):
    files = {f"{name}.comp": glsl(f"{declarations}\n{LOCAL} {body}") for name, (declarations, body, _) in SHADERS.items()}
    out, printed = explain(of_shaders(tmp_path, files), code=1)
    found = {name: set() for name in SHADERS}
    for row in rows(out / "faults.csv"):
        found[row["pass"]].add(row["kind"])
        assert "void main" in files[row["file"]].splitlines()[int(row["line"]) - 1]
    assert found == {name: kinds for name, (_, _, kinds) in SHADERS.items()}
    assert "FAULT in past_the_end: past_the_end.comp:4 writes y out of bounds" in printed


def variants(folder, declarations, wrong, right, threads=64, **dispatch):
    source = glsl(f"{declarations}\n{LOCAL} if (BUG == 1) {{ {wrong} }} else {{ {right} }}")
    return workload_file(folder, {"s.comp": source}, {"x": buffer("float32", 1000, random=1), "y": buffer("float32", threads)},
                         {"parameters": {"BUG": 0}}, {"matrix": {"BUG": [0, 1]}}, threads=threads, **dispatch)


def checks_of(scenario, code):
    pyrobench("run", scenario, "--out", scenario.parent / "run", "--force", code=code)
    return [(row["check"], row["check_fault"]) for row in summary(scenario.parent / "run").values()]


STRAY = (BUFFERS, "y[i] = 2 * x[i];", "if (i < 1000) y[i] = 2 * x[i];", 1000)


def test_a_fault_fails_the_check_unless_robustness_defines_it_or_the_user_allows_it(tmp_path):
    right, wrong = checks_of(variants(tmp_path, *STRAY), 1)
    assert right == ("pass", "") and wrong[0] == "fail" and wrong[1].startswith("s.comp:4 reads x out of bounds") and '"allow"' in wrong[1]
    for excuse in ({"robust": True}, {"allow": ["out_of_bounds"]}):
        assert checks_of(variants(tmp_path, *STRAY, **excuse), 0) == [("pass", "")] * 2
    assert checks_of(variants(tmp_path, *STRAY, allow=["race"]), 1)[1][0] == "fail"


@pytest.mark.parametrize("where", ["gl_WorkGroupID.x == 499", "gl_WorkGroupID.x == 0", "true"])
def test_the_check_finds_a_race_in_the_first_group_or_the_last_and_after_a_long_loop(tmp_path, where):
    loop = "for (int k = 0; k < 4500 && i < 64; ++k) { s[own] = x[k % 999]; barrier(); v += s[own ^ 1]; barrier(); }" if where == "true" else ""
    bodies = (f"float v = x[own]; {loop} s[own] = v; {barrier} barrier(); y[i] = s[own ^ 1];" for barrier in (f"if (!({where}))", ""))
    _, wrong = checks_of(variants(tmp_path, SHARED, *bodies, 64 * 500), 1)
    assert "reads s while another thread writes it" in wrong[1]


def test_a_faulty_variant_wins_no_tuning(tmp_path):
    scenario = variants(tmp_path, BUFFERS, STRAY[1], "if (i != 0xDEADBEEFu && i < 1000) y[i] = 2 * x[i];", 1000)
    pyrobench("tune", scenario, "--out", tmp_path / "out", env=STEADY)
    assert "#define BUG 0" in (tmp_path / "out/tuning.h").read_text()
    assert [row["status"] for row in rows(tmp_path / "out/trials.csv") if row["case"].endswith("BUG1")] == ["wrong"]


def test_images_addresses_and_hlsl(tmp_path):
    images = "layout(binding = 0, r32f) readonly uniform image2D x; layout(binding = 1, r32f) writeonly uniform image2D y;\n"
    files = {"load.comp": glsl(images + "imageStore(y, ivec2(i % 8, 0), imageLoad(x, ivec2(i % 8, i / 7)));"),
             "store.comp": glsl(images + "imageStore(y, ivec2(i, 0), imageLoad(x, ivec2(i % 8, 0)));")}
    out, _ = explain(of_shaders(tmp_path / "images", files, resources={"x": image("r32f", 8, 8, random=1), "y": image("r32f", 8, 8)}), code=1)
    assert [row["pass"] for row in rows(out / "faults.csv")] == ["load"], "Vulkan drops a store outside of an image"

    addresses = """#extension GL_EXT_buffer_reference : require
        layout(buffer_reference, buffer_reference_align = 4) buffer Floats { float at[]; };
        layout(push_constant) uniform Push { Floats x; Floats y; };\n"""
    files = {name: glsl(addresses + f"y.at[i] = x.at[{index}];") for name, index in (("within.comp", "4 * i"), ("beyond.comp", "4 * i + 4"))}
    out, _ = explain(of_shaders(tmp_path / "addresses", files, bind={}, values={name: {"address": name} for name in "xy"}), "--lanes", 32, code=1)
    assert [row["pass"] for row in rows(out / "faults.csv")] == ["beyond"] and rows(out / "bounds.csv")[0]["sectors_per_request"] == "10"

    hlsl = """StructuredBuffer<float> x; RWStructuredBuffer<float> y; groupshared float s[64];
        float f(float v) { if (v > 0.5) return v; return v * v; }
        [numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) {
          s[i] = pow(x[i + 1000], 2) + x[i];
          GroupMemoryBarrierWithGroupSync();
          y[i] = i > 0 ? f(s[i - 1]) + s[uint(s[i - 1]) % 64] : 0;
        }"""
    out, _ = explain(of_shaders(tmp_path / "hlsl", {"größe.hlsl": hlsl}, name="s"))
    assert list(json.loads((out / "explain.json").read_text())["sources"]) == ["größe.hlsl"]
    moved = lines_of(out, "bytes_read", "bytes_written")
    assert {key: value for key, value in moved.items() if any(value)} == {("s", 4): (512, 0), ("s", 6): (0, 256)}


def test_what_cannot_be_instrumented_is_named_and_the_rest_is_counted(tmp_path):
    source = glsl(f"{SHARED}\ns[i] = x[i]; barrier(); y[i] = s[63 - i];")
    text = subprocess.run("glslc -S -fshader-stage=comp - -o -".split(), input=source, capture_output=True, text=True, check=True).stdout
    copying, count = re.subn(r"%(\w+) = OpLoad %float (%\w+)\n(.* = OpAccessChain .*%s .*)\n *OpStore (%\w+) %\1", r"\3\nOpCopyMemory \4 \2", text)
    assert count == 1
    module = subprocess.run("spirv-as --target-env vulkan1.0 - -o -".split(), input=copying.encode(), capture_output=True, check=True).stdout
    out, printed = explain(of_shaders(tmp_path, {"s.spv": module}))
    assert re.search(r"Not covered: .*spvasm:\d+: a copy of memory", printed)
    assert [(row["bytes_read"], row["bytes_written"]) for row in rows(out / "bounds.csv")] == [("0", "256")]


def test_counts_are_refused_if_the_instrumented_shader_gives_other_results(tmp_path):
    # Debian's lavapipe unrolls the inner loop of the shader itself, and ends the instrumented one's after 65,535 turns.
    source = glsl(f"{BUFFERS}\nfloat v = 0; for (int k = 0; k < 9000; ++k) for (int j = 0; j < 8; ++j) v += x[j]; y[i] = v;", 8)
    result = pyrobench("explain", of_shaders(tmp_path, {"s.comp": source}, 8), "--out", tmp_path / "out", code=None)
    flops = [row["flops"] for row in rows(tmp_path / "out/bounds.csv")]
    assert (result.returncode, flops) == ((3, []) if "give other results" in result.stderr else (0, [str(8 * 72000)]))


def test_a_fault_in_one_turn_of_a_loop_is_found(tmp_path):
    source = glsl(f"{BUFFERS} layout(push_constant) uniform Push {{ uint turn; }};\nif (i < turn) y[i] = x[turn == 37 ? 256 : i];")
    loop = {"repeat": 60, "index": "k", "dispatches": [{"source": "s.comp", "threads": 64, "bind": {"x": "x", "y": "y"}, "values": {"turn": "k"}}]}
    resources = {"x": buffer("float32", 256), "y": buffer("float32", 64)}
    out, _ = explain(workload_file(tmp_path, {"s.comp": source}, resources, {"dispatches": [loop]}), code=1)
    assert int(rows(out / "bounds.csv")[0]["bytes_written"]) == 4 * sum(range(60))


def test_an_earlier_explanation_shows_which_counts_changed_and_is_not_overwritten(tmp_path):
    first, _ = explain(of_shaders(tmp_path / "first", {"s.comp": glsl(BUFFERS + "\ny[i] = x[4 * i];")}), "--lanes", 32)
    scenario = of_shaders(tmp_path / "second", {"s.comp": glsl(BUFFERS + "\ny[i] = x[i];")})
    _, printed = explain(scenario, "--lanes", 32, "--against", first)
    assert [line.split() for line in printed.splitlines() if "sectors_per_request" in line] == [["s", "sectors_per_request", "10.0", "4.00", "-60%"]]
    assert "--force" in pyrobench("explain", scenario, "--out", first, code=2).stderr
    (tmp_path / "lines.csv").write_text("mine")
    assert "did not write it" in pyrobench("explain", scenario, "--out", tmp_path, "--force", code=2).stderr
    assert "has no explain.json" in pyrobench("explain", scenario, "--out", tmp_path / "out", "--against", tmp_path, code=2).stderr
    (tmp_path / "explain.json").write_text('{"format": 2}')
    assert "explain.json: format" in pyrobench("explain", scenario, "--out", tmp_path / "out", "--against", tmp_path, code=2).stderr


def test_the_explosions_kernels_have_their_lines_and_an_edited_one_its_fault(tmp_path):
    scenario = scenario_file(tmp_path, base={**CHEAP, "shadow": "half"})
    out, _ = explain(scenario)
    stores = [row for row in rows(out / "lines.csv") if row["pass"] == "curl" and int(row["bytes_written"]) > 0]
    assert [(row["file"], int(row["bytes_written"])) for row in stores] == [("(built in) fluid/curl.comp", 16 * 12 ** 3)]
    assert "(built in) fluid/curl.comp" in json.loads((out / "explain.json").read_text())["sources"]

    racing = "shared uint last;\nvoid main() {\n  last = gl_LocalInvocationIndex; if (last == 9999u) return;"
    shaders = planted(tmp_path, "buoyancy", "void main() {", racing)
    fault = summary(run(tmp_path, "--shaders", shaders, code=1))["default"]["check_fault"]
    assert re.match("buoyancy (reads|writes) shared memory while another thread", fault)
    assert "while another thread" in pyrobench("verify", "--check", "fp32/split/buoyancy$", "--faults", "--shaders", shaders, code=1).stdout


def test_a_claim_on_bounds_is_measured_once(tmp_path):
    scenario = variants(tmp_path, BUFFERS, "y[i] = x[i];", "y[i] = x[i];")
    claims = [{"text": "Bound by memory", "metric": "memory_bound_share", "of": "BUG0", "at_least": 0.5}]
    scenario.write_text(json.dumps({**json.loads(scenario.read_text()), "claims": claims}))
    command = ("run", scenario, "--out", tmp_path / "run", "--memory-limit", 64, "--resume")
    for _ in range(2):
        pyrobench(*command, env={**STEADY, "FAKE_VULKAN_GPU": "1"})
        assert (tmp_path / "run/journal.jsonl").read_text().count('"memory_bound_share":0') == 1
    assert rows(tmp_path / "run/claims.csv")[0]["verdict"] == "fails", "one group is bound by latency"


def test_a_case_that_is_retried_after_a_crash_is_still_searched(tmp_path):
    # The reference of z crashes, so the second variant is tried again without it.
    body = "if (CRASHES == 1 && i == 0xDEADBEEFu) return; y[i] = float(x[i + 1] == 7e9); z[i] = 1;"
    shader = glsl(f"{BUFFERS} layout(binding = 2) writeonly buffer Z {{ float z[]; }};\n{body}")
    np.save(tmp_path / "y.npy", np.zeros(64, np.float32))
    resources = {"x": buffer("float32", 64, random=1), "y": buffer("float32", 64), "z": buffer("float32", 64)}
    workload = {"parameters": {"CRASHES": 1}, "dispatches": [{"source": "s.comp", "threads": 64, "bind": {each: each for each in resources}}],
                "expect": {"y": {"file": "y.npy"}, "z": {"tolerance": 0}}}
    scenario = workload_file(tmp_path, {"s.comp": shader}, resources, workload, {"matrix": {"CRASHES": [1, 0]}})
    pyrobench("run", scenario, "--out", tmp_path / "run", env={**STEADY, "FAKE_VULKAN_CRASH": "1"}, code=None)
    crashed, retried = rows(tmp_path / "run/summary.csv")
    assert crashed["status"] == "failed" and retried["check"] == "fail" and '"allow"' in retried["check_fault"]
