"""The check of a workload, and the gate on its outputs: what is wrong fails, and what proves nothing says so."""

import json
import shutil

import numpy as np
import pytest

from support import SOURCE, STEADY, compare, edit, edit_json, pyrobench, rows, summary

CASES = SOURCE / "tests/data/check"
ONCE = ("--rounds", 1, "--set", "measure.steps=1")
HEAD = """#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
#define i gl_GlobalInvocationID.x
"""


def floats(count=4096, **members):
    return {"buffer": "float32", "shape": [count], **members}


def write_scenario(folder, body, values=(0, 1), threads=4096, source="s.comp", expect=None, **resources):
    """A variant for each of the values of V. The shader has X and Y, unless `body` is a whole one."""
    folder.mkdir(exist_ok=True)
    (folder / source).write_text(body if "void " in body else f"{HEAD}void main() {{ {body} }}")
    resources = {key.replace("_at_", "@"): each for key, each in {"X": floats(random=1), "Y": floats(), **resources}.items() if each}
    workload = {"parameters": {"V": 0}, "resources": {key.replace("@", "_"): each for key, each in resources.items()}, "expect": expect or {},
                "dispatches": [{"source": source, "threads": threads, "bind": {key: key.replace("@", "_") for key in resources}}]}
    (folder / "s.json").write_text(json.dumps({"name": "s", "workload": workload, "matrix": {"V": list(values)}}))
    return folder / "s.json"


def checked(scenario, *flags, code):
    out = scenario.parent / "run"
    pyrobench("run", scenario, *ONCE, "--force", "--out", out, *flags, code=code, env=STEADY)
    return list(summary(out).values())


def checks(cases):
    return [case["check"] for case in cases]


@pytest.mark.parametrize("name, fault", [
    ("one-element", "y[1048575] is 4.1993575, but BUG0 has 3.9993885"),
    ("fp16-tail", "64 values are wrong, and the first is y[1048512]"),
    ("small-values", " is 0, but BUG0 has "),
    ("earlier-output", "it leaves 4032 values unwritten that BUG0 writes, from y[64] on")])
def test_a_wrong_variant_fails_and_names_its_values(tmp_path, name, fault):
    right, wrong = checked(shutil.copytree(CASES / name, tmp_path / name) / "scenario.json", code=1)
    assert (right["check"], wrong["check"], wrong["speedup"]) == ("pass", "fail", "") and fault in wrong["check_fault"]


@pytest.mark.parametrize("name, reason", [("all-zero", "y is all zeros in BUG0"), ("nothing-written", "y is all zeros in WORK4096"),
                                          ("padded-input", "only held to itself"), ("wrong-edit", "only held to itself")])
def test_a_check_that_could_not_fail_is_unchecked_and_wins_no_tuning(tmp_path, name, reason):
    scenario = shutil.copytree(CASES / name, tmp_path / name) / "scenario.json"
    cases = checked(scenario, code=0)
    assert {(case["check"], case["speedup"]) for case in cases} == {("unchecked", "")}
    assert reason in cases[0]["reason"] and all(case["frame_ms"] for case in cases)
    assert reason in pyrobench("tune", scenario, "--out", tmp_path / "tuned", code=1, env=STEADY).stderr
    assert not (tmp_path / "tuned/tuning.h").exists()


def test_tune_takes_the_right_variant_over_one_that_skips_an_earlier_result(tmp_path):
    pyrobench("tune", CASES / "earlier-output/scenario.json", "--out", tmp_path, env=STEADY)
    assert "#define BUG 0" in (tmp_path / "tuning.h").read_text() and rows(tmp_path / "trials.csv")[1]["status"] == "wrong"


def test_an_update_in_place_is_judged_by_its_change(tmp_path):
    scenario = write_scenario(tmp_path, "if (V == 1 && i % 8 != 0) return; y[i] = V == 2 ? (60 * y[i] + x[i]) / 60 : y[i] + x[i] / 60;",
                              (0, 1, 2), Y=floats(random=2, range=[0, 500]))
    cases = checked(scenario, code=1)
    assert checks(cases) == ["pass", "fail", "pass"] and float(cases[1]["output_error"]) < 1e-4
    edit(tmp_path / "s.comp", "y[i] + x[i] / 60", "y[i] + x[i] / 1e12")
    assert "starting contents" in checked(scenario, "--filter", "V0", code=0)[0]["reason"]


def test_state_is_judged_although_a_later_dispatch_reads_it(tmp_path):
    (tmp_path / "move.comp").write_text(HEAD + "void main() { y[i] += 1e-6 * x[i]; }")
    scenario = write_scenario(tmp_path, "y[i] += (V == 0 ? -0.01 : 0.01) * x[i];", Y=floats(random=2))
    workload = json.loads(scenario.read_text())["workload"]
    workload["resources"]["place"] = floats()
    workload["dispatches"].append({"source": "move.comp", "threads": 4096, "bind": {"X": "Y", "Y": "place"}})
    edit_json(scenario, workload=workload)
    assert checked(scenario, code=1)[1]["check_fault"].startswith("Y[")


def test_an_input_in_fp16_hides_no_missing_update_in_fp32(tmp_path):
    shader = HEAD.replace("460", "460\n#extension GL_EXT_shader_16bit_storage : require").replace("float x", "float16_t x")
    shader += "void main() { x[i] = float16_t(0.9 * float(x[i])); if (V == 0 || i < 4032) y[i] += float(x[i]) / 60; }"
    scenario = write_scenario(tmp_path, shader, X={**floats(random=1), "buffer": "float16"}, Y=floats(random=2, range=[0, 500]))
    assert "the first is Y[40" in checked(scenario, code=1)[1]["check_fault"]


@pytest.mark.parametrize("value", ["x[i] > 0.1 ? 1e6 : (V + 1) * x[i]", "i % 64 > 9 ? -1e9 : (V + 1) * sin(float(i))",
                                   "(x[i] > 0.1 ? -1e4 : 0) + x[i] * (1 + 0.05 * V)"])
def test_markers_for_no_value_hide_no_fault_in_the_rest(tmp_path, value):
    assert checks(checked(write_scenario(tmp_path, f"y[i] = {value};"), code=1)) == ["pass", "fail"]


def test_terms_that_all_but_cancel_may_be_summed_in_another_order(tmp_path):
    np.save(tmp_path / "smooth.npy", 1.5 + np.sin(np.arange(4096) / 40))
    body = """float before = x[max(i, 1) - 1], after = x[min(i + 1, 4095)];
        precise float apart = (before - x[i]) + (after - x[i]);
        y[i] = i % 4095 == 0 ? 0 : V == 1 ? apart : (V == 2 ? 1.1 : 1) * (before + after - 2 * x[i]);"""
    assert checks(checked(write_scenario(tmp_path, body, range(3), X=floats(**{"from": "smooth.npy"})), code=1)) == ["pass", "pass", "fail"]


@pytest.mark.parametrize("type_", ["uint32", "float32"])
def test_each_member_of_a_mixed_struct_is_judged_as_its_own_type(tmp_path, type_):
    shader = HEAD.replace("layout(binding = 1) buffer Y { float", "struct Item { float size; int id; }; layout(binding = 1) buffer Y { Item")
    shader += """void main() {
        y[i].size = V == 1 ? (x[i] + 0.3) / 0.7 : x[i] / 0.7 + (V == 3 ? 0.31 : 0.3) / 0.7;
        y[i].id = int(i) - (V == 2 && i == 9 ? 99999 : 100000);
    }"""
    cases = checked(write_scenario(tmp_path, shader, range(4), Y={"buffer": type_, "shape": [4096, 2]}), code=1)
    assert checks(cases) == ["pass", "pass", "fail", "fail"] and cases[2]["check_fault"] == "Y[9, 1] is -99990, but V0 has -99991"


def test_a_tile_that_is_never_written_is_named_by_its_first_texel(tmp_path):
    shader = """#version 460
        layout(local_size_x = 8, local_size_y = 8) in;
        layout(binding = 0, rgba8) uniform image2D X;
        layout(binding = 1, rgba8) uniform image2D Y;
        void main() {
          ivec2 place = ivec2(gl_GlobalInvocationID);
          if (V == 0 || gl_WorkGroupID.xy != uvec2(100, 50)) imageStore(Y, place, 0.5 * imageLoad(X, place));
        }"""
    image = {"image": "rgba8", "shape": [1080, 1920]}
    cases = checked(write_scenario(tmp_path, shader, threads=[1920, 1080], X={**image, "random": 1}, Y=image), code=1)
    assert checks(cases) == ["pass", "fail"] and "256 values unwritten that V0 writes, from Y[400, 800, 0] on" in cases[1]["check_fault"]


def test_a_value_that_is_right_only_because_it_started_so_fails(tmp_path):
    body = "if (V == 0 || x[i] > 0.5) y[i] = max(x[i] - 0.5, 0);"
    assert "unwritten" in checked(write_scenario(tmp_path, body), code=1)[1]["check_fault"]
    assert checks(checked(write_scenario(tmp_path, "if (i > 9) y[i] = x[i];"), code=0)) == ["pass", "pass"]


def test_a_first_variant_that_others_outvote_is_not_right(tmp_path):
    scenario = write_scenario(tmp_path, "y[i] = V == 0 ? x[i] : V == 1 ? 2 * x[i] : V == 2 ? x[i] / 0.3 * 0.6 : x[i] + x[i];", range(4))
    cases = checked(scenario, code=1)
    assert checks(cases) == ["unchecked", "fail", "fail", "fail"]
    assert "V1, V2, V3 agree with one another on Y, and disagree with V0" in cases[0]["reason"]
    assert "disagree with V0" in pyrobench("tune", scenario, "--out", tmp_path / "tuned", code=1, env=STEADY).stderr
    assert not (tmp_path / "tuned/tuning.h").exists()
    # Variants that are wrong in different ways, or that all do nothing, are no majority.
    for body in ("y[i] = (V + 1) * x[i];", "y[i] = V == 0 ? x[i] : 0;"):
        assert checks(checked(write_scenario(tmp_path, body, range(4)), code=1)) == ["pass", "fail", "fail", "fail"]


def test_a_reference_passes_once_its_shard_is_merged_with_another(tmp_path):
    scenario = write_scenario(tmp_path, "y[i] = 2 * x[i];")
    for shard in (1, 2):
        pyrobench("run", scenario, *ONCE, "--shard", f"{shard}/2", "--out", tmp_path / str(shard))
    pyrobench("merge", tmp_path / "1", tmp_path / "2", "--out", tmp_path / "all")
    assert [checks(summary(tmp_path / name).values()) for name in ("1", "2", "all")] == [["unchecked"], ["pass"], ["pass", "pass"]]


def test_a_file_of_zeros_proves_nothing_but_a_mismatch_with_it_fails(tmp_path):
    np.save(tmp_path / "zeros.npy", np.zeros(4096))
    scenario = write_scenario(tmp_path, "y[i] = V * x[i];", expect={"Y": {"file": "zeros.npy"}})
    assert checks(checked(scenario, code=1)) == ["unchecked", "fail"]


@pytest.mark.parametrize("bound, check", [
    ({}, "fail"), ({"rtol": 0.03}, "pass"), ({"rtol": 0.01}, "fail"), ({"atol": 0.05}, "pass"), ({"atol": 0.01}, "fail"),
    ({"rtol": 0.03, "tolerance": 1e-5}, "fail"), ({"tolerance": 0.03}, "pass"), ({"atol": 1e30, "tolerance": 1e-3}, "pass")], ids=str)
def test_stated_bounds_hold_each_value_and_the_whole(tmp_path, bound, check):
    scenario = write_scenario(tmp_path, "y[i] = (1 + x[i]) * (V == 1 && i == 7 ? 1.02 : 1);", expect={"Y": bound})
    assert checks(checked(scenario, code=int(check == "fail"))) == ["pass", check]


def test_working_memory_is_judged_only_if_it_is_a_result_or_is_named(tmp_path):
    (tmp_path / "sum.comp").write_text(HEAD + "void main() { y[i] = x[i] + x[i ^ 1]; }")
    scenario = write_scenario(tmp_path, "y[i ^ V] = x[i];")
    workload = json.loads(scenario.read_text())["workload"]
    workload["resources"]["sums"] = floats()
    workload["dispatches"].append({"source": "sum.comp", "threads": 4096, "bind": {"X": "Y", "Y": "sums"}})
    edit_json(scenario, workload=workload)
    assert checks(checked(scenario, code=0)) == ["pass", "pass"]
    assert checks(checked(scenario, "--set", "workload.expect.Y={}", code=1)) == ["pass", "fail"]
    # Once nothing reads it, it is a result, whatever else `expect` names.
    workload["dispatches"][1]["bind"]["X"] = "X"
    edit_json(scenario, workload={**workload, "expect": {"sums": {}}})
    assert checks(checked(scenario, code=1)) == ["pass", "fail"]
    assert checks(checked(scenario, "--set", "workload.resources.Y.scratch=true", code=0)) == ["pass", "pass"]


def test_a_first_variant_cannot_leave_a_result_out(tmp_path):
    shader = HEAD + "layout(binding = 2) buffer Z { float z[]; }; void main() { y[i] = x[i]; if (V > 0) z[i] = x[i]; }"
    assert checks(checked(write_scenario(tmp_path, shader, Z=floats()), code=1))[0] == "fail"


def test_a_counter_of_errors_may_stay_zero(tmp_path):
    shader = HEAD + "layout(binding = 2) buffer Z { uint errors; }; void main() { y[i] = x[i]; if (x[i] > 2 - V) atomicAdd(errors, 1); }"
    cases = checked(write_scenario(tmp_path, shader, (0, 0.5, 1.5), Z={"buffer": "uint32", "shape": [1]}), code=1)
    assert checks(cases) == ["pass", "pass", "fail"]


APPEND = """#pragma kernel Keep
struct Item { uint index; uint twice; uint thrice; };
StructuredBuffer<float> X;
AppendStructuredBuffer<Item> Y;
[numthreads(64, 1, 1)] void Keep(uint3 id : SV_DispatchThreadID) {
  uint i = V == 0 ? id.x : 4095 - id.x;
  Item item = {i, 2 * i, 3 * (V == 2 ? i ^ 1 : i)};
  if (X[i / 2] > 0.5) Y.Append(item);
}"""


def test_an_append_buffer_may_come_in_any_order(tmp_path):
    scenario = write_scenario(tmp_path, APPEND, range(3), source="s.compute", Y={"buffer": "uint32", "shape": [3 * 4096]},
                              Y_at_count={"buffer": "uint32", "shape": [1]})
    assert checks(checked(scenario, code=1)) == ["pass", "pass", "fail"]
    assert checks(checked(scenario, "--set", "workload.expect.Y.order=exact", "--filter", "V1", code=1)) == ["fail"]


def test_other_outputs_keep_their_order_unless_the_scenario_says_so(tmp_path):
    assert checks(checked(write_scenario(tmp_path, "y[i ^ V] = x[i];", expect={"Y": {"order": "any"}}), code=0)) == ["pass", "pass"]
    assert '"order": "any"' in checked(write_scenario(tmp_path, "y[i ^ V] = x[i];"), code=1)[1]["check_fault"]


@pytest.mark.parametrize("body", [
    "y[slot ^ V] = x[slot];",
    "float steps = 0; for (uint n = slot + 1; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps; y[slot ^ V] = steps + x[0];",
    "y[slot + V] = x[i];"], ids=["a queue", "a queue that only steers", "an append that starts one late"])
def test_a_counter_does_not_excuse_values_in_wrong_places(tmp_path, body):
    shader = HEAD + f"layout(binding = 2) buffer Z {{ uint next; }}; void main() {{ uint slot = atomicAdd(next, 1); {body} }}"
    assert checks(checked(write_scenario(tmp_path, shader, threads=128, Z={"buffer": "uint32", "shape": [1]}), code=1)) == ["pass", "fail"]


@pytest.mark.parametrize("name", ["one-element", "fp16-tail", "small-values", "wrong-edit"])
def test_an_edit_between_two_nights_is_a_regression(tmp_path, name):
    folder = shutil.copytree(CASES / name, tmp_path / name)
    night = ("nightly", tmp_path / "store", tmp_path / "tonight", folder / "scenario.json", "--set", "BUG=0", *ONCE, "--until", 0)
    pyrobench(*night, "--accept", env=STEADY)
    pyrobench(*night, env=STEADY)
    shutil.copy(folder / "edited.comp", folder / "s.comp") if name == "wrong-edit" else edit(folder / "s.comp", "BUG==1", "BUG==0")
    pyrobench(*night, code=1, env=STEADY)
    case, = json.loads((tmp_path / "tonight/gate/compare.json").read_text())["cases"]
    assert case["verdict"] == "regressed" and case["reasons"][0].startswith("its output y changed: ")
    assert sum(path.stat().st_size for path in tmp_path.glob("store/baseline/*/fingerprints/*")) < 260 * 1024


def test_the_gate_tells_rounding_from_zeros_and_says_what_it_cannot_judge(tmp_path):
    def run_of(body, *flags):
        out = tmp_path / f"run{len(list(tmp_path.iterdir()))}"
        pyrobench("run", write_scenario(tmp_path, body, [0]), *ONCE, "--out", out, *flags, env=STEADY)
        return out

    def reasons(*arguments, code):
        return " ".join(compare(*arguments, code=code)["cases"][0]["reasons"])

    first, rounded, zeros = run_of("y[i] = 2 * x[i];"), run_of("y[i] = (x[i] + 0.01) * 2 - 0.02;"), run_of("y[i] = 0;")
    assert "changed only by rounding" in reasons(first, rounded, code=0)
    assert ", and is 0" in reasons(first, zeros, code=1)
    assert "its output Y changed" in reasons(first, run_of("y[i] = 0;", "--set", "workload.cache=cold"), code=4)
    shutil.rmtree(first / "fingerprints")
    assert "is missing" in reasons(first, zeros, code=4) and "was not judged" in reasons(first, zeros, "--no-frames", code=0)
    assert "capturing the case again" in pyrobench("run", "--resume", "--out", first, env=STEADY).stderr
    compare(first, zeros, code=1)


def test_a_night_with_a_wrong_case_is_not_accepted(tmp_path):
    night = ("nightly", "--accept", tmp_path / "store", tmp_path / "tonight", write_scenario(tmp_path, "y[i] = x[i] + V;"), *ONCE, "--until", 0)
    assert "not accepted, because a case fails its check" in pyrobench(*night, code=1, env={"GITHUB_STEP_SUMMARY": ""}).stdout
    assert not (tmp_path / "store/baseline").exists()
