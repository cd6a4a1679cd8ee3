"""Passes that a scenario declares, in GLSL, HLSL and SPIR-V."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from support import BLAST, CHEAP, JUDGED, MARK, SOURCE, STEADY, TEXTBOOK, as_a_user, edit, frames, pyrobench, rows, run, scenario_file, summary

SMALL = ("--grid", "14x12x11", "--rounds", 1, "--set", "measure.start_step=3", "--set", "measure.steps=1",
         "--set", "capture.steps=4", "--set", "capture.size=[32,24]", "--set", "capture.look=false", "--set", "solver_impl=textbook")
EXAMPLES = {"recompute_curl": ("recompute_curl.comp", "length(curl), rise", "length(curl), -rise"),
            "burn_and_rise": ("burn_and_rise.hlsl", "0), burn);", "0), 0);")}
CURL = {"name": "own", "source": "own.comp", "replaces": ["curl", "confine"], "reads": ["velocity"], "writes": ["velocity"]}
FADE = {"name": "fade", "source": "fade.hlsl", "after": "gradient", "reads": ["scalars"], "writes": ["scalars"]}
FADE_TEXT = """RWTexture3D<float4> Scalars : register(u0);
[numthreads(4, 4, 4)] void main(uint3 cell : SV_DispatchThreadID) { Scalars[cell] *= float4(1, 1, 1, 0.5); }"""


def test_the_tarball_exports_compiles_and_runs_without_glslc(installed, tmp_path):
    as_a_user(installed, tmp_path, "shaders", "--out", "mine")
    edit(tmp_path / "mine/render/raymarch.comp", "volume.w * behind", "0.0 * behind")
    as_a_user(installed, tmp_path, "run", scenario_file(tmp_path), "--shaders", "mine", "--out", "run", code=1)
    assert summary(tmp_path / "run")["default"]["check_fault"].startswith("pixels is")


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_passes_and_a_wrong_version_fails(installed, tmp_path, name):
    examples = shutil.copytree(installed / "share/pyrobench/examples", tmp_path / "examples")
    scenario = f"examples/{name}.json"
    as_a_user(installed, tmp_path, "run", scenario, *SMALL, "--validate", "--out", "right")
    cases = summary(tmp_path / "right")
    assert [row["check"] for row in cases.values()] == ["pass"] * 4 and cases["mine"]["use"] == name
    assert float(cases["mine"]["field_error"]) == pytest.approx(float(cases["built-in"]["field_error"]), rel=1e-3)
    timed = {row["pass"]: row for row in rows(tmp_path / "right/passes.csv") if "/mine/" in row["case"]}
    declared = json.loads((tmp_path / scenario).read_text())["passes"][0]
    assert int(timed[name]["bytes"]) == 14 * 12 * 11 * 16 * len(declared["reads"] + declared["writes"])
    assert not timed.keys() & declared["replaces"] and f'"{name}"' in (tmp_path / "right/trace.json").read_text()
    assert f"kernel/{name}/mine/14x12x11" in as_a_user(installed, tmp_path, "micro", scenario, "--grid", "14x12x11", f"--benchmark_filter={name}/mine/").stdout
    as_a_user(installed, tmp_path, "verify", scenario, "--check", name)

    file, old, new = EXAMPLES[name]
    edit(examples / file, old, new)
    as_a_user(installed, tmp_path, "run", scenario, *SMALL, "--out", "wrong", code=1)
    cases = summary(tmp_path / "wrong")
    assert [row["check"] for row in cases.values()] == ["pass", "fail"] * 2
    assert cases["mine"]["speedup"] == "" and cases["mine"]["check_fault"].startswith(f"{name} is")
    assert f"Kernels at fault: {name}." in as_a_user(installed, tmp_path, "verify", scenario, "--check", name, code=1).stdout


def test_the_built_in_kernels_work_as_passes_of_ones_own(tmp_path):
    pyrobench("shaders", "--out", tmp_path / "kernels")
    fields = { "fluid/correct": ("correct", "velocity scalars predicted_velocity predicted_scalars", "velocity scalars"),
              "fluid/emit": ("emit", "velocity scalars", "velocity scalars"), "fluid/react": ("react", "scalars", "scalars burn"),
              "fluid/buoyancy": ("buoyancy", "velocity scalars burn", "velocity"), "fluid/confine": ("confine", "velocity curl", "velocity"),
              "fluid/divergence": ("divergence", "velocity", "rhs"), "fluid/gradient": ("gradient", "velocity pressure", "velocity"),
              "render/soot": ("soot", "scalars", "shadow"), "render/raymarch": ("raymarch", "scalars shadow blackbody", "frame radiance")}
    passes = [{"name": f"my-{name}", "source": f"kernels/{file}.comp", "replaces": name, "reads": reads.split(), "writes": writes.split()}
              for file, (name, reads, writes) in fields.items() ]
    folder = run(tmp_path, "--validate", base={"solver": "rbgs", "sweeps": 4}, passes=passes, scene={"emitters": [BLAST], "obstacles": [{"center": [4, 4, 4], "radius": 1}]},
                 variants=[{"name": "built-in"}, {"name": "mine", "use": [each["name"] for each in passes]}])
    assert summary(folder)["mine"]["check"] == "pass" and len(set(frames(folder).values())) == 1
    assert {each["name"] for each in passes} <= {row["pass"] for row in rows(folder / "passes.csv")}


@pytest.mark.parametrize("optimize", ["-O0", "-O"], ids=["by name", "by position"])
def test_spirv_is_a_source_too(tmp_path, optimize):
    subprocess.run(["glslc", "--target-env=vulkan1.2", optimize, "-I", SOURCE / "kernels", "-DFIELD_HALF=0", SOURCE / "examples/recompute_curl.comp",
                    "-o", tmp_path / "own.spv"], check=True)
    cases = summary(run(tmp_path, "--validate", passes=[{**CURL, "source": "own.spv"}], base={"use": "own", "fusion": "fused", **CHEAP}, matrix={"precision": ["fp32", "fp16"]}))
    assert [row["check"] for row in cases.values()] == ["pass", "pass"]


def test_a_pass_after_another_changes_the_run_in_its_place(tmp_path):
    (tmp_path / "fade.hlsl").write_text(FADE_TEXT, encoding="utf-16")
    still = {"initial": {"density": 1}, "forces": {"weight": 0}}
    folder = run(tmp_path, "--validate", scene=still, passes=[{**FADE, "after": "curl"}], base={"fusion": "fused", "precision": "fp16", **TEXTBOOK},
                 matrix={"use": [None, ["fade"]]}, capture={"steps": [3], "size": [16, 16], "fields": True})
    assert np.unique(np.load(folder / "fields/fade_12x12x12_0003/density.npy")) == [0.125]
    assert [(row["check"], row["look"]) for row in summary(folder).values()] == [("pass", "same"), ("pass", "different")]
    order = [row["pass"] for row in rows(folder / "passes.csv") if "/fade/" in row["case"]]
    assert order[:6] == ["predict", "advect_react", "curl", "fade", "confine", "divergence"]


def test_hlsl_samples_with_a_sampler_of_its_own(tmp_path):
    (tmp_path / "soot.compute").write_text("""#pragma kernel Soot
        #define PARAMS ShadowParams
        #include "lib/step.hlsli"
        Texture3D<float4> _Scalars : register(t0);
        SamplerState sampler_linear_clamp : register(s0);
        RWTexture3D<half> _Shadow : register(u0);
        [numthreads(8, 8, 1)] void Soot(uint3 cell : SV_DispatchThreadID) {
          _Shadow[cell] = _Scalars.SampleLevel(sampler_linear_clamp, (cell + 0.5) * grid.texel, 0).w;
        }""")
    members = {"passes": [{"name": "own", "source": "soot.compute", "replaces": "soot", "reads": "scalars", "writes": "shadow"}],
               "base": {"use": "own", "shadow": "half", "precision": "fp16", **CHEAP}}
    assert summary(run(tmp_path, "--validate", **members))["default"]["check"] == "pass"
    edit(tmp_path / "soot.compute", "SamplerState sampler_linear_clamp", "#define sampler_linear_clamp sampler_point_clamp\nSamplerState sampler_point_clamp")
    assert summary(run(tmp_path, "--force", code=1, **members))["default"]["check"] == "fail"


@pytest.mark.parametrize("change, settings, cause", [
    ({"reads": ["velocty"]}, {}, 'did you mean "velocity"'),
    ({"after": "curl"}, {}, 'one of "replaces" and "after"'),
    ({"name": "jacobi"}, {}, "no built-in pass or kernel"),
    ({"source": "own.metal"}, {}, "HLSL (.hlsl, .compute)"),
    ({"source": "absent.comp"}, {}, "absent.comp: No such file"),
    ({}, {"use": "owm"}, 'none of the scenario\'s `passes` (did you mean "own"?)'),
    ({"replaces": ["curl", "divergence"]}, {}, "confine lies between them"),
    ({"replaces": ["curl"]}, {}, "writes velocity, which none"),
    ({"replaces": ["curl", "confine", "divergence"]}, {}, "must have rhs in its `writes`"),
    ({"replaces": ["solve"]}, {}, "edit its kernels with `shaders`"),
    ({"replaces": ["correct"]}, {"advection": "semi_lagrangian"}, "in the variant default, the pass own replaces correct, which this frame does not have"),
    ({"reads": ["velocity", "burn"]}, {"fusion": "fused"}, "reads burn, which no pass before it"),
    ({"name": "Confine"}, {}, "no built-in pass or kernel"),
    ({"replaces": [], "after": "predict", "writes": ["curl"]}, {}, "correct reads predicted_velocity, which no pass"),
    ({"reads": []}, {}, "own.comp declares velocity as a 3D sampled image of float32, but the pass own has only scene, faces, new_velocity"),
])
def test_a_pass_that_cannot_work_is_refused_with_the_cause(tmp_path, change, settings, cause):
    shutil.copy(SOURCE / "examples/recompute_curl.comp", tmp_path / "own.comp")
    scenario = scenario_file(tmp_path, passes=[{**CURL, **change}], base={"use": "own", **settings})
    assert cause in pyrobench("run", scenario, "--out", tmp_path / "run", code=2).stderr and not (tmp_path / "run").exists()


@pytest.mark.parametrize("old, new, cause", [
    ("float4(1, 1", "flaot4(1, 1", "fade.hlsl:2: error"),
    ("void main", "void Fade", "has no function main"),
    ("RWTexture3D<float4>", "RWTexture3D<float>", "declares Scalars as a 3D storage image of r32f, but there the pass fade has the field scalars to write, a 3D storage image of 4 channels"),
    ("0.5); }", "rate); }", "declares the loose uniform rate"),
    ("0.5); }", "push.c.x); }", "declares 96 bytes of push constants, but the pass fade has StepParams"),
    ("Scalars[cell] *= float4(1, 1, 1, 0.5);", "", "writes nothing to new_scalars"),
    ("0.5); }", "RATE); }", "gives RATE a constant_id below 32"),
])
def test_a_shader_that_does_not_fit_names_both_sides(tmp_path, old, new, cause):
    (tmp_path / "fade.hlsl").write_text(("float rate; [[vk::constant_id(3)]] const float RATE = 0.5; "
                                        "struct Push { float4 a, b, d, e, f, c; }; [[vk::push_constant]] ConstantBuffer<Push> push; ") + FADE_TEXT.replace(old, new))
    assert cause in pyrobench("run", scenario_file(tmp_path, passes=[FADE], base={"use": "fade"}), "--dry-run", code=2).stderr


def failed_checks(folder, *flags, **members):
    result = pyrobench("verify", scenario_file(folder, **members), "--json", *flags, code=1)
    return {check["check"].removeprefix("variants/") for check in json.loads(result.stdout)["checks"] if not check["passed"]}


def test_verify_finds_a_store_to_an_input_and_an_added_pass_that_gives_nan(tmp_path):
    (tmp_path / "fade.hlsl").write_text("// #pragma kernel Old\n#pragma kernel\tmain RATE=-1\n" + FADE_TEXT.replace("0.5", "sqrt(Scalars[cell].y * RATE)"))
    own = shutil.copy(SOURCE / "examples/recompute_curl.comp", tmp_path / "own.comp")
    edit(own, "void main() {", "layout(binding = 4, rgba32f) uniform image3D scalars;\n"
                               "void main() {\n  imageStore(scalars, ownCell(0), 0.99 * imageLoad(scalars, ownCell(0)));")
    assert failed_checks(tmp_path, "--check", "(own|fade)/(own|fade)", passes=[FADE, {**CURL, "reads": ["velocity", "scalars"]}],
                         matrix={"use": ["own", "fade"]}) == {"own/own", "fade/fade-stays-finite"}


def test_a_size_stated_after_the_library_and_an_include_through_a_link_are_honoured(tmp_path):
    (tmp_path / "engine/shaders").mkdir(parents=True)
    (tmp_path / "link").symlink_to("engine/shaders")
    (tmp_path / "engine/size.glsl").write_text("layout(local_size_x = 4, local_size_y = 2) in;")
    own = shutil.copy(SOURCE / "examples/recompute_curl.comp", tmp_path / "link/own.comp")
    edit(own, "void main() {\n  ivec3 cell = ownCell(0);",
         '#include "../size.glsl"\nvoid main() {\n  ivec3 cell = ivec3(gl_WorkGroupID * uvec3(4, 2, 1) + gl_LocalInvocationID);')
    pyrobench("verify", scenario_file(tmp_path, passes=[{**CURL, "source": ".\\link\\own.comp"}], base={"use": "own"}), "--check", "own")


def test_a_pass_that_hangs_or_crashes_fails_its_own_case_alone(tmp_path):
    crash = "shared float far[8];\nvoid main() {\n  far[gl_GlobalInvocationID.x << 24] = 1.0;\n  barrier();\n  if (far[1] == 7.0) return;"
    for name, start in (("hangs", MARK), ("crashes", crash)):
        edit(shutil.copy(SOURCE / "examples/recompute_curl.comp", tmp_path / f"{name}.comp"), "void main() {", start)
    # The sound case simulates its rival for this claim.
    claims = [{"text": "alike", "metric": "look_error", "of": "usenone", "over": "crashes"}]
    cases = summary(run(tmp_path, "--device", "llvmpipe", code=3, env={**STEADY, "FAKE_VULKAN_HANG": "0"}, capture=JUDGED, claims=claims, matrix={"use": [None, "hangs", "crashes"]},
                        passes=[{**CURL, "name": name, "source": f"{name}.comp"} for name in ("hangs", "crashes")]))
    assert [row["status"] for row in cases.values()] == ["ok", "failed", "failed"]
    assert "hung" in cases["hangs"]["reason"] and "crashed" in cases["crashes"]["reason"]


def test_tune_reshapes_a_pass_and_exports_defines_for_both_languages(tmp_path):
    (tmp_path / "fade.hlsl").write_text(FADE_TEXT.replace("4, 4, 4", "1, 1, 1"))
    scenario = scenario_file(tmp_path, passes=[{**FADE, "name": "fade-out"}], base={"use": "fade-out", **CHEAP})
    pyrobench("tune", scenario, "--kernel", "fade", "--out", tmp_path / "out", env=STEADY)
    trials = [row for row in rows(tmp_path / "out/trials.csv") if row["kind"] == "kernel"]
    assert len({row["group"] for row in trials}) > 10 and {row["status"] for row in trials} <= {"ok", "dropped"}
    # The steady clock counts groups, and this shape needs the fewest.
    assert json.loads((tmp_path / "out/profile.json").read_text())["kernels"][0]["group"] == [8, 8, 8]
    pyrobench("run", scenario, "--profile", tmp_path / "out", "--validate", "--out", tmp_path / "run")
    assert summary(tmp_path / "run")["default"]["check"] == "pass"

    include = '#include "out/tuning.h"\n#if FADE_OUT_GROUP_X * FADE_OUT_GROUP_Y * FADE_OUT_GROUP_Z != 512\n#error\n#endif\n'
    (tmp_path / "engine.comp").write_text(f"#version 460\n{include}layout(local_size_x = FADE_OUT_GROUP_X) in;\nvoid main() {{}}")
    (tmp_path / "engine.hlsl").write_text(f"{include}[numthreads(FADE_OUT_GROUP_X, 1, 1)] void main() {{}}")
    for engine in ("engine.comp", "engine.hlsl"):
        subprocess.run(["glslc", "-fshader-stage=compute", engine], cwd=tmp_path, check=True)


def test_a_pass_that_knows_its_group_keeps_its_shape(tmp_path):
    (tmp_path / "fade.hlsl").write_text(FADE_TEXT.replace("uint3 cell : SV_DispatchThreadID) {", "uint3 group : SV_GroupID, uint3 own : SV_GroupThreadID) { uint3 cell = 4 * group + own;"))
    scenario = scenario_file(tmp_path, passes=[FADE], base={"use": "fade"})
    assert "fade keeps its fixed group size" in pyrobench("tune", scenario, "--kernel", "fade", "--out", tmp_path / "out", code=2).stderr
