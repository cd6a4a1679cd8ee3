"""What scripts/test-drivers runs, on the drivers that it has fetched."""

import json
from pathlib import Path

import pytest

from support import BUILD, STEADY, planted, pyrobench, rows

DEBIAN = BUILD / "drivers/debian/usr"
MESA = next(DEBIAN.glob("lib/*/libvulkan_radeon.so")).parent
TUNED_PATH = Path(__file__).with_name("tuned_path.json")
NEW_LAVAPIPE = {"VK_DRIVER_FILES": str(next(BUILD.glob("drivers/lavapipe/share/vulkan/icd.d/*.json")))}


def verify(env, *flags, code=0):
    result = pyrobench("verify", "--json", *flags, env=env, code=code, timeout=3600)
    return json.loads(result.stdout)["checks"]


@pytest.mark.parametrize("env, flags", [
    (NEW_LAVAPIPE, []),
    ({"LP_NATIVE_VECTOR_WIDTH": "128", "MESA_SHADER_CACHE_DISABLE": "true"}, ["--minimal-limits"]),
    ({"LP_NATIVE_VECTOR_WIDTH": "512", "MESA_SHADER_CACHE_DISABLE": "true", **STEADY, "FAKE_VULKAN_VENDOR": "0x8086"}, []),
], ids=["a current lavapipe", "subgroups of 4 and minimal limits", "subgroups of 16 and few registers"])
def test_every_check_passes_with(env, flags):
    assert len(verify(env, "--device", "llvmpipe", *flags)) > 500


@pytest.fixture(scope="module")
def instrumented(tmp_path_factory):
    """The environment in which --validate also watches the shaders as they run."""
    folder = tmp_path_factory.mktemp("layer")
    (folder / "validation.json").write_text(json.dumps({"file_format_version": "1.2.0", "layer": {
        "name": "VK_LAYER_KHRONOS_validation", "type": "GLOBAL", "description": "Chromium's build",
        "library_path": str(DEBIAN / "lib/chromium/libVkLayer_khronos_validation.so"),
        "api_version": "1.4.0", "implementation_version": "1",
        "instance_extensions": [{"name": name, "spec_version": "1"} for name in ("VK_EXT_debug_utils", "VK_EXT_validation_features")]}}))
    return {"VK_LAYER_PATH": str(folder), "VK_LAYER_GPUAV_ENABLE": "1",
            "VK_LAYER_MESSAGE_ID_FILTER": "WARNING-Setting-Limit-Adjusted,VALIDATION-SETTINGS"}


WATCHES = {
    "races": {**NEW_LAVAPIPE, "VK_LAYER_GPUAV_SHARED_MEMORY_DATA_RACE": "1", "VK_LAYER_GPUAV_DESCRIPTOR_CHECKS": "0"},
    "bounds": {"VK_LAYER_GPUAV_FORCE_ON_ROBUSTNESS": "0", "VK_LAYER_GPUAV_SHARED_MEMORY_DATA_RACE": "0"},
}
# Neither changes a result on lavapipe, so that only the watch can find it.
FAULTS = {
    "races": ("passes/fp32/split-sparse-half_velocity/choose_blocks$", "choose_blocks", "lib/choice.glsl",
              "if (leads) groupNeed = BLOCK_EMPTY;", "groupNeed = BLOCK_EMPTY;", "race"),
    "bounds": ("passes/fp32/split-sparse-half_velocity/choose_blocks$", "choose_blocks", "lib/choice.glsl",
               "if (leads) needs[", "if (leads) needs[needs.length()] = 0u;\n  if (leads) needs[", "out of bounds"),
}


@pytest.mark.parametrize("watch", WATCHES)
def test_a_planted_fault_is_found_by_the_watch_for(watch, instrumented, tmp_path):
    check, kernel, within, old, new, message = FAULTS[watch]
    flags = ("--device", "llvmpipe", "--check", check, "--shaders", planted(tmp_path, kernel, old, new, within))
    assert verify(WATCHES[watch], *flags)[0]["passed"]
    assert message in verify({**instrumented, **WATCHES[watch]}, "--validate", *flags, code=1)[0]["fault"]


@pytest.mark.parametrize("watch", WATCHES)
def test_nothing_is_found_by_the_watch_for(watch, instrumented):
    assert len(verify({**instrumented, **WATCHES[watch]}, "--device", "llvmpipe", "--validate", "--filter", "passes|solvers|tools")) > 400


def without_hardware(driver, stand_in, **env):
    return {"VK_DRIVER_FILES": str(DEBIAN / f"share/vulkan/icd.d/{driver}_icd.json"), "LD_PRELOAD": str(stand_in),
            "LD_LIBRARY_PATH": f"{STEADY['LD_LIBRARY_PATH']}:{MESA}", "FAKE_VULKAN_ZEROS": "1", **env}


# With the passes that spill there, as docs/devices.md names them.
CARDS = {
    "RDNA2": (without_hardware("radeon", MESA / "libamdgpu_noop_drm_shim.so", AMDGPU_GPU_ID="navi21"), set()),
    "Polaris": (without_hardware("radeon", MESA / "libamdgpu_noop_drm_shim.so", AMDGPU_GPU_ID="polaris10"), set()),
    "Xe": (without_hardware("intel", BUILD / "tests/libfake_i915.so"), {"smooth", "smooth_restrict", "prolong_smooth", "coarse_levels"}),
}


@pytest.mark.parametrize("card", CARDS)
def test_the_tuned_path_spills_only_where_it_must_on(card, tmp_path):
    env, spilling = CARDS[card]
    result = pyrobench("run", TUNED_PATH, "--out", tmp_path, env=env)
    assert {row["status"] for row in rows(tmp_path / "summary.csv")} == {"ok"}
    passes = rows(tmp_path / "passes.csv")
    assert all(int(row["registers"]) > 0 for row in passes)
    assert {row["pass"] for row in passes if int(row["spills"]) > 0} == spilling
    assert ("registers spill" in result.stderr) == bool(spilling)


def test_minimal_limits_keep_within_the_guaranteed_shared_memory(tmp_path):
    pyrobench("run", TUNED_PATH, "--minimal-limits", "--out", tmp_path, env=CARDS["RDNA2"][0])
    assert 0 < max(int(row["shared_bytes"]) for row in rows(tmp_path / "passes.csv")) <= 16384


@pytest.mark.parametrize("card", CARDS)
def test_every_checked_shader_compiles_for(card):
    # Nothing runs there, so the checks fail; but none may do so for a crash or a refusal.
    checks = verify(CARDS[card][0], "--filter", "passes|solvers|tools", code=1)
    assert {check["fault"] for check in checks} <= {"", "a value is NaN or infinite, or should be 0", "it ran no kernel"}
    compiled = {shader.split(".")[0] for check in checks for shader in check["shaders"]}
    assert compiled == {path.name.split(".")[0] for path in (BUILD / "shaders").iterdir()}
