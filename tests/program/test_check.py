"""A case whose kernels compute the wrong thing says so."""

import json

import pytest

from support import BLAST, CHEAP, TEXTBOOK, compare, planted, pyrobench, rows, run, scenario_file, summary

TUNED_SIZE = "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;"


def test_a_wrong_case_keeps_its_times_and_gets_no_speedup(tmp_path):
    shaders = planted(tmp_path, "gradient", "-= 0.5 /", "-= (FIELD_HALF == 1 ? 0.45 : 0.5) /")
    claims = [{"text": "smaller", "metric": "memory_mib", "of": "fp16", "over": "fp32", "at_most": 0.9}]
    scenario = scenario_file(tmp_path, matrix={"precision": ["fp32", "fp16"]}, claims=claims)
    result = pyrobench("run", scenario, "--shaders", shaders, "--out", tmp_path / "run", code=1)
    right, wrong = summary(tmp_path / "run").values()
    assert (right["check"], right["speedup"]) == ("pass", "1")
    assert (wrong["status"], wrong["check"], wrong["speedup"]) == ("ok", "fail", "") and float(wrong["frame_ms"]) > 0
    line = "WRONG: t/fp16/12x12x12 fails its check: gradient is"
    assert line in result.stdout and line in result.stderr and line in (tmp_path / "run/report.html").read_text()
    assert [(row["verdict"], row["note"]) for row in rows(tmp_path / "run/claims.csv")] == [("unclear", "fp16 failed its check")]
    assert "its check still fails" in " ".join(compare(tmp_path / "run", tmp_path / "run", code=4)["cases"][1]["reasons"])


@pytest.mark.parametrize("kernel, old, new, within, fault", [
    ("sweep", "return Balance(sum - diagonal", "return Balance(1.01 * sum - diagonal", "lib/stencil.glsl", "solve is"),
    ("buoyancy", "buoyed(fluid),", "buoyed(fluid) + float(cell.x == 39),", None, "its fields differ from the embedded shaders'"),
], ids=["regular grids only", "large grids only"])
def test_a_fault_that_the_seeded_grid_does_not_reach_fails(tmp_path, kernel, old, new, within, fault):
    row = summary(run(tmp_path, "--shaders", planted(tmp_path, kernel, old, new, within), code=1, grids=[[40, 18, 14]], base={}))["default"]
    assert float(row["reference_error"]) < 0.02 and row["check"] == "fail" and row["check_fault"].startswith(fault)


# No seeded grid reaches this corner of a 40x18x20 box, and the blast lies far from it.
CORNER = "all(greaterThanEqual({}, ivec3(36, 12, 16)))"
OWN = CORNER.format("ownCell(i)")
DEAD_IN_A_CORNER = {
    "confine": ("if (!isSolid(", f"if (!{OWN} && !isSolid(", None),
    "buoyancy": ("buoyed(fluid),", f"{OWN} ? fluid.velocity : buoyed(fluid),", None),
    "react": ("float burn = react(", f"float burn = {OWN} ? 0.0 : react(", None),
    "gradient": ("-= 0.5 /", f"-= ({OWN} ? 0.0 : 0.5) /", None),
    "correct": ("float share = ", f"float share = {CORNER.format('cell')} || ", "lib/maccormack.glsl"),
    "buoyancy without the burn": ("fetch(burnImage,", f"{OWN} ? 0.0 : fetch(burnImage,", None),
    "shadow_march": ("i < shadow.steps;", "i < shadow.steps && cell.x < 30;", None),
}


@pytest.mark.parametrize("kernel", DEAD_IN_A_CORNER)
def test_a_kernel_that_is_dead_in_a_still_corner_fails(tmp_path, kernel):
    shaders = planted(tmp_path, kernel.split()[0], *DEAD_IN_A_CORNER[kernel])
    cases = summary(run(tmp_path, "--shaders", shaders, code=1, grids=[[40, 18, 20]], scene={"emitters": [{**BLAST, "center": [2, 1, 1.5]}]},
                        base={"precision": "fp16", **CHEAP}, capture={"steps": [], "size": [48, 32]}))
    assert cases["default"]["check_fault"].startswith("in part of its 40x18x20 grid")


def test_weak_confinement_that_is_dead_where_the_blast_lies_fails_run_and_verify(tmp_path):
    shaders = planted(tmp_path, "confine", "if (!isSolid(", "if (ownCell(i).z < 16 && !isSolid(")
    members = {"grids": [[14, 14, 28]], "base": CHEAP, "capture": {"steps": [], "size": [48, 32]},
               "scene": {"emitters": [{**BLAST, "center": [4, 1.5, 13]}], "forces": {"vorticity": 1.5}}}
    assert "the velocity differs" in summary(run(tmp_path, "--shaders", shaders, code=1, **members))["default"]["check_fault"]
    checks = json.loads(pyrobench("verify", tmp_path / "scenario.json", "--shaders", shaders, "--json", code=1).stdout)["checks"]
    assert [check["check"] for check in checks if not check["passed"]] == ["variants/default/all-of-14x14x28"]


@pytest.mark.long
def test_a_right_kernel_that_filters_and_rounds_in_another_way_passes(tmp_path):
    shaders = planted(tmp_path, "advect_react", "if (!MANUAL_FILTER) return textureLod(field, place, 0.0);",
                      "vec3 steps = 256.0 * vec3(textureSize(field, 0));\n  place = round(place * steps) / steps;", "lib/field.glsl")
    cases = summary(run(tmp_path, "--shaders", shaders, grids=[[40, 18, 20]], base={"fusion": "fused", **CHEAP},
                        scene={"emitters": [BLAST], "obstacles": [{"center": [6, 2, 2], "radius": 1}]},
                        matrix={"precision": ["fp32", "fp16"]}, capture={"steps": [], "size": [48, 32]}))
    assert [row["check"] for row in cases.values()] == ["pass", "pass"]


def test_a_fixed_local_size_is_honoured(tmp_path):
    shaders = planted(tmp_path, "gradient", TUNED_SIZE, "layout(local_size_x = 4, local_size_y = 2) in;", "lib/kernel.glsl")
    row = summary(run(tmp_path, "--shaders", shaders, base={"cycles": 6, **TEXTBOOK}))["default"]
    assert row["check"] == "pass" and float(row["field_error"]) < 1e-5


def test_a_shader_that_does_one_cell_a_thread_gets_a_thread_a_cell(tmp_path):
    shaders = planted(tmp_path, "gradient", "layout(constant_id = 5) const int CELLS_Z", "const int CELLS_Z", "lib/kernel.glsl")
    assert summary(run(tmp_path, "--shaders", shaders))["default"]["check"] == "pass"


def test_a_fixed_local_size_that_cannot_work_is_refused(tmp_path):
    shaders = planted(tmp_path, "confine_diverge", TUNED_SIZE, "layout(local_size_x = 8, local_size_y = 8) in;", "lib/kernel.glsl")
    cases = summary(run(tmp_path, "--shaders", shaders, matrix={"fusion": ["split", "fused"]}, code=3))
    assert cases["split"]["status"] == "ok" and "fixes its local_size at 8x8x1" in cases["fused"]["reason"]
