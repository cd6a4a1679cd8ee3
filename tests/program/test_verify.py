import json

import pytest

from support import planted, pyrobench


def test_every_check_passes():
    result = json.loads(pyrobench("verify", "--json").stdout)
    assert result["passed"] and len(result["checks"]) > 200


def test_the_guaranteed_limits_are_enough():
    groups = "passes/fp(32|16)/(split|fused)$|solvers/fp32/(tuned|textbook)$"
    assert json.loads(pyrobench("verify", "--minimal-limits", "--validate", "--json", "--filter", groups).stdout)["passed"]


SPLIT, FUSED, TUNED, TEXTBOOK = "passes/fp32/split$", "passes/fp32/fused$", "solvers/fp32/tuned$", "solvers/fp32/textbook$"
FAULTS = {
    "2D parity": (TEXTBOOK, "smooth", None, "cell.x + cell.y + cell.z", "cell.x + cell.y"),
    "no limiter": (SPLIT, "correct", "lib/maccormack.glsl", "if (corrected == predicted) return predicted;", "return corrected;"),
    "clamping limiter": (FUSED, "advect_react", "lib/maccormack.glsl", "return mix(predicted, corrected,",
                         "return mix(clamp(corrected, low, high), corrected,"),
    "no cooling": (FUSED, "advect_react", "lib/reaction.glsl", " - scene.cooling * scalars.z * scene.dt", ""),
    "stale ping-pong buffer": (SPLIT, "correct", "lib/maccormack.glsl", "filtered(predictedScalars,", "filtered(scalars,"),
    "no expansion": (SPLIT, "divergence", "lib/divergence.glsl", "scene.expansion *", "0.0 *"),
    "leaking wall": (FUSED, "confine_diverge", "lib/divergence.glsl", "return -own;", "return own;"),
    "restriction by the mean": (TUNED, "sweep_restrict", "lib/transfer.glsl", "0.5 * sum /", "0.125 * sum /"),
    "constant prolongation": (TUNED, "prolong_sweep", "lib/prolong_row.glsl", "neighbourShare(fine, 1, place.y)", "0.0"),
    "truncating store": ("passes/fp16/split$", "react", "lib/field.glsl", "return nearestHalf(value);",
                         "return uintBitsToFloat(floatBitsToUint(value) & ~0x1FFFu);"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_and_names_its_kernel(tmp_path, fault):
    group, kernel, within, old, new = FAULTS[fault]
    shaders = planted(tmp_path, kernel, old, new, within)
    verdict = pyrobench("verify", "--filter", group, "--shaders", shaders, code=1).stdout.splitlines()[-1]
    assert {name.split(".")[0] for name in verdict.removeprefix("Kernels at fault: ").split(", ")} == {kernel}


def test_a_wrong_shader_folder_is_refused(tmp_path):
    (tmp_path / "raymarsh.spv").write_bytes(b"")
    assert "raymarch.spv" in pyrobench("verify", "--shaders", tmp_path, code=2).stderr
    (tmp_path / "raymarsh.spv").rename(tmp_path / "raymarch.spv")
    assert "not a SPIR-V file" in pyrobench("verify", "--shaders", tmp_path, code=2).stderr
