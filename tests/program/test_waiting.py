"""What saves a user's time must change no result: workers side by side, and compiling only what runs."""

import json

from support import MARK, STEADY, compare, frames, header, planted, pyrobench, rows, run
from workloads import SCALE, scale

GPU = {**STEADY, "FAKE_VULKAN_GPU": "1"}
ROOMY = ("--memory-limit", 1200)
CRAMPED = ("--memory-limit", 64)


def test_captures_side_by_side_equal_those_in_a_row(tmp_path):
    together, alone = (run(tmp_path / name, *flags, env=GPU, grids=[8, 12]) for name, flags in (("two", ROOMY), ("one", CRAMPED)))
    assert len(frames(together)) == 2 and frames(together) == frames(alone)
    assert [row["check"] for row in rows(together / "summary.csv")] == ["pass"] * 2


def test_checks_side_by_side_keep_their_order_and_a_crash_fails_only_its_own(tmp_path):
    command = ("verify", "--check", "^[a-z]+/fp32/(?!.*adaptive).*(buoyancy|curl|soot|react)$", "--json", "--memory-limit")
    alone = json.loads(pyrobench(*command, 64, env=GPU).stdout)["checks"]
    assert len(alone) > 4, "they must fill several batches"
    shaders = planted(tmp_path, "curl", "void main() {", MARK)
    together = json.loads(pyrobench(*command, 4000, "--shaders", shaders, env={**GPU, "FAKE_VULKAN_CRASH": "1"}, code=1).stdout)
    assert together["suspects"] == ["curl.f32.spv"]
    for before, after in zip(alone, together["checks"], strict=True):
        if "curl.f32.spv" in after["shaders"]:
            assert "driver compiled curl" in after["fault"]
        else:
            assert after == before


def test_a_filter_compiles_only_its_cases_and_their_baseline(tmp_path):
    scenario = scale(tmp_path, SCALE + "#if GROUP == 48\n#error broken\n#endif\n", matrix={"GROUP": [8, 16, 32, 48]})
    assert "broken" in pyrobench("run", scenario, "--dry-run", code=2).stderr
    for name in ("GROUP16", "GROUP32"):
        pyrobench("run", scenario, "--filter", name, "--out", tmp_path / name, env=STEADY)
        assert len(header(tmp_path / name)["form_hashes"]) == 2
    pyrobench("merge", tmp_path / "GROUP16", tmp_path / "GROUP32", "--out", tmp_path / "both")
    assert "changed" not in json.dumps(compare(tmp_path / "GROUP16", tmp_path / "both", code=None)["notices"])

    (tmp_path / "scale.comp").write_text(SCALE.replace("i < n", "i <= n - 1"))
    pyrobench("run", scenario, "--filter", "GROUP48", "--out", tmp_path / "edited", env=STEADY)
    assert "these kernels changed" in pyrobench("merge", tmp_path / "GROUP16", tmp_path / "edited", "--out", tmp_path / "mixed", code=2).stderr


def test_a_filtered_case_keeps_its_reference_when_the_baseline_cannot_run(tmp_path):
    scenario = scale(tmp_path, matrix={"GROUP": [256, 16, 32]}, **{"workload.expect": None})
    pyrobench("run", scenario, "--filter", "GROUP32", "--minimal-limits", "--out", tmp_path / "run")
    assert rows(tmp_path / "run/summary.csv")[0]["check"] == "pass"
