import json
import random

import pytest

import mutation_study
from mutants import kernels_by_line
from support import BUILD, LONG, edit, planted, pyrobench, scenario_file


@pytest.fixture(scope="module")
def checks():
    # Each form of a kernel is compiled anew, so only `scripts/test --long` runs these. Their kernels run in other forms, and the V-cycle in all.
    left_out = ["solvers/(fp16/(tuned|textbook-obstacles)|fp32/tuned-obstacles)", "solvers/.*(other-shapes|walls-(14|63)|cycles/mgpcg)",
                "passes/hybrid", "passes/fp16/.*(staggered|sparse|effect)", "(passes/(fp16|fp32/split)|known|tools).*adaptive"]
    fewer = ("--check", f"^(?!{'|'.join(left_out)})|/vcycle$")
    return json.loads(pyrobench("verify", "--json", *(() if LONG else fewer)).stdout)["checks"]


def test_the_checks_pass(checks):
    assert all(check["passed"] for check in checks) and len(checks) > 400


@pytest.mark.long
def test_every_shader_has_a_check(checks):
    unchecked = {path.name for path in (BUILD / "shaders").iterdir()} - {shader for check in checks for shader in check["shaders"]}
    # No settings combine FP32 fields with an FP16 pressure, and only --minimal-limits prolongs packed arrays on their own.
    assert {name for name in unchecked if ".f32.p16." not in name and not name.startswith("prolong_cells.")} == {"arithmetic.f16.spv"}


@pytest.mark.long
def test_a_sample_of_the_mutation_study(checks):
    # The solvers' checks take long to compile, so their faults are left to the study and to FAULTS.
    files = random.Random(1).sample([file for file in sorted(kernels_by_line()) if file.startswith(("fluid", "apart", "blocks", "render"))], 6)
    by_shader = mutation_study.checks_by_shader(checks)
    fates = {mutant: fate for file in files for mutant, fate in mutation_study.fates_in(file, 1, 1, by_shader).items()}
    survivors = [mutant for mutant, fate in fates.items() if fate == "survived"]
    assert len(fates) == 6 and len(survivors) <= 1 and all(map(mutation_study.reason_for, survivors))


@pytest.mark.long
def test_the_study_reports_a_fault_that_no_check_meets(checks):
    blind = {shader: ["known/beer-lambert/transmittance"] for check in checks for shader in check["shaders"]}
    fates = mutation_study.fates_in("fluid/react.comp", 1, 1, blind)
    assert list(fates.values()) == ["survived"] and not mutation_study.judge(fates)


def test_the_guaranteed_limits_are_enough():
    # scripts/test-drivers runs all checks so.
    names = "passes/(fp32/split|fp16/fused)/|passes/fp32/split-sparse|solvers/fp32/(tuned|textbook)/(sor|vcycle)$|adaptive"
    assert json.loads(pyrobench("verify", "--minimal-limits", "--validate", "--json", "--check", names).stdout)["passed"]


# Each of the eight weights is a multiple of 1/256, and they add up to 1.
COARSE_FILTER = """ivec3 extent = textureSize(field, 0);
  vec3 at = clamp(place, 0.0, 1.0) * vec3(extent) - 0.5;
  vec3 share = round(fract(at) * 256.0) / 256.0;
  vec4 sum = vec4(0.0);
  for (int row = 0; row < 4; ++row) {
    ivec3 cell = ivec3(floor(at)) + ivec3(row & 1, 0, row >> 1);
    float ofPlane = row < 2 ? 256.0 - 256.0 * share.z : 256.0 * share.z;
    float ofPair = (row & 1) == 0 ? ofPlane - round(ofPlane * share.x) : round(ofPlane * share.x);
    float ofUpper = round(ofPair * share.y);
    sum += (ofPair - ofUpper) * fetchClamped(field, cell, extent) + ofUpper * fetchClamped(field, cell + ivec3(0, 1, 0), extent);
  }
  return sum / 256.0;"""


@pytest.mark.long
def test_the_bounds_hold_with_the_coarse_filter_of_a_gpu(tmp_path):
    # Lavapipe's own filter is exact. With this one it finds the error that an H100 finds.
    pyrobench("shaders", "--out", tmp_path / "mine")
    edit(tmp_path / "mine/lib/field.glsl", "if (!MANUAL_FILTER) return textureLod(field, place, 0.0);", COARSE_FILTER)
    adaptive = {"name": "adaptive", "storage": "sparse", "velocity_storage": "adaptive"}
    variants = [{"name": "dense"}, {"name": "sparse", "storage": "sparse"}, adaptive]
    scenario = scenario_file(tmp_path, grids=[64], base={}, variants=variants, matrix={"velocity_grid": ["full", "half", "quarter"]})
    checks = json.loads(pyrobench("verify", scenario, "--shaders", tmp_path / "mine", "--json", "--check", "predict|correct|carry").stdout)["checks"]
    assert all(check["error"] > 0.2 * check["bound"] for check in checks if check["check"].endswith("predict_velocity")) and len(checks) > 30


SPLIT, FUSED, TUNED, TEXTBOOK = "passes/fp32/split$", "passes/fp32/fused$", "solvers/fp32/tuned$", "solvers/fp32/textbook$"
FAULTS = {
    "2D parity": (TEXTBOOK, "smooth", None, "cell.x + cell.y + cell.z", "cell.x + cell.y"),
    "no limiter": (SPLIT, "correct", "lib/maccormack.glsl", "if (corrected == predicted) return predicted;", "return corrected;"),
    "clamping limiter": (FUSED, "advect_react", "lib/maccormack.glsl", "return mix(predicted, corrected,",
                         "return mix(clamp(corrected, range.low, range.high), corrected,"),
    "no cooling": (FUSED, "advect_react", "lib/reaction.glsl", " - scene.cooling * scalars.z * scene.dt", ""),
    "stale ping-pong buffer": (SPLIT, "correct", "lib/maccormack.glsl", "filtered(predictedScalars,", "filtered(scalars,"),
    "no expansion": (SPLIT, "divergence", "lib/divergence.glsl", "scene.expansion *", "0.0 *"),
    "leaking wall": (FUSED, "confine_diverge", "lib/divergence.glsl", "return -own;", "return own;"),
    "restriction by the mean": (TUNED, "sweep_restrict", "lib/transfer.glsl", "0.5 * sum /", "0.125 * sum /"),
    "constant prolongation": (TUNED, "prolong_sweep", "lib/prolong_row.glsl", "neighbourShare(fine, 1, place.y)", "0.0"),
    "wrong along one edge": (SPLIT, "correct", None, "vec4(fluid.velocity, 0.0)",
                             "vec4(ownCell(i).yz == ivec2(0) ? vec3(1000.0) : fluid.velocity, 0.0)"),
    "wrong in one cell": (FUSED, "advect_react", None, "cell, fluid.scalars)", "cell, fluid.scalars * (cell == ivec3(9) ? 1.2 : 1.0))"),
    "one shadow cell lit": ("passes/fp32/split-obstacles", "shadow_march", None, "store(cell, 0.0)", "store(cell, float(cell == ivec3(6, 11, 7)))"),
    "outrun blocks": ("passes/fp32/split-sparse", "choose_blocks", None, "first - back - margin", "first"),
    "skipped smoke": ("known/smoke-map", "raymarch", None, "16.0 * texelFetch", "1e-6 * texelFetch"),
    "no sky": (SPLIT, "raymarch", None, "volume.w * behind", "0.0 * behind"),
    "truncating store": ("passes/fp16/split$", "react", "lib/field.glsl", "return nearestHalf(value);",
                         "return uintBitsToFloat(floatBitsToUint(value) & ~0x1FFFu);"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_and_names_its_kernel(tmp_path, fault):
    group, kernel, within, old, new = FAULTS[fault]
    shaders = planted(tmp_path, kernel, old, new, within)
    only = ("--check", "/vcycle(-restriction|-smoothing|-small)?$") if group == TUNED else ()
    verdict = pyrobench("verify", "--filter", group, *only, "--shaders", shaders, code=1).stdout.splitlines()[-1]
    assert {name.split(".")[0] for name in verdict.removeprefix("Kernels at fault: ").split(", ")} == {kernel}


def test_one_missing_sample_of_the_grounds_shadow_fails(tmp_path):
    shaders = planted(tmp_path, "raymarch", "i < GROUND_SHADOW_STEPS;", "i + 1 < GROUND_SHADOW_STEPS;", "lib/ground.glsl")
    assert "0 of 1 check pass" in pyrobench("verify", "--check", "shadow-on-ground", "--shaders", shaders, code=1).stdout


def test_a_wrong_shader_folder_is_refused(tmp_path):
    (tmp_path / "raymarsh.spv").write_bytes(b"")
    assert "raymarch.spv" in pyrobench("verify", "--shaders", tmp_path, code=2).stderr
    (tmp_path / "raymarsh.spv").rename(tmp_path / "raymarch.spv")
    assert "not a SPIR-V file" in pyrobench("verify", "--shaders", tmp_path, code=2).stderr


def test_a_crash_fails_its_check_by_name_and_the_rest_go_on(tmp_path):
    shaders = planted(tmp_path, "raymarch", "void main() {",
                      "shared float far[8];\nvoid main() {\n  far[gl_GlobalInvocationID.x << 24] = 1.0;\n  barrier();\n  if (far[1] == 7.0) return;")
    result = json.loads(pyrobench("verify", "--device", "llvmpipe", "--filter", "passes/fp32/split$|manufactured", "--shaders", shaders,
                                  "--json", code=1).stdout)
    failed = {check["check"]: check["fault"] for check in result["checks"] if not check["passed"]}
    assert "crashed" in failed["passes/fp32/split/raymarch"] and result["suspects"] == ["raymarch.spv"]
    assert result["checks"][-1]["check"] == "known/manufactured-poisson/mgpcg" and result["checks"][-1]["passed"]
