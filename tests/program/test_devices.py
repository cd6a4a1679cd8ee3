"""Other machines than this one, through stand-ins. scripts/test-drivers tries other drivers."""

import json

import pytest

from support import MARK, SOURCE, STEADY, planted, pyrobench, run, scenario_file, summary


def host(root, **files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return {"PYROBENCH_HOST_ROOT": str(root)}


def container(root, mib):
    return host(root, **{"proc/self/cgroup": "0::/", "sys/fs/cgroup/memory.max": mib << 20})


def test_devices_dry_run_and_run_agree_under_a_cgroups_limit(tmp_path):
    env = container(tmp_path / "host", 1024)
    device = json.loads(pyrobench("devices", "--json", env=env).stdout)[-1]
    assert device["room_mib"] < 1024 < device["memory_mib"] and "cgroup" in device["room_within"]
    largest = device["largest_fp32_grid"]
    listed = pyrobench("run", scenario_file(tmp_path, grids=[largest, largest + 8]), "--device", device["index"], "--dry-run", "--json", env=env)
    fits, too_large = json.loads(listed.stdout)["cases"]
    assert (fits["status"], too_large["status"]) == ("fits", "skipped") and "cgroup" in too_large["reason"]
    case = summary(run(tmp_path, "--device", device["index"], grids=[largest + 8], env=env, code=3))["default"]
    assert (case["status"], case["reason"]) == ("skipped", too_large["reason"])


def test_a_case_that_lacked_memory_runs_once_it_is_there(tmp_path):
    flags = ("--device", "llvmpipe", "--resume")
    assert summary(run(tmp_path, *flags, grids=[24], env=container(tmp_path / "host", 64), code=3))["default"]["status"] == "skipped"
    assert summary(run(tmp_path, *flags, grids=[24]))["default"]["status"] == "ok"


def test_a_compiler_that_dies_fails_one_case_and_the_shader_is_named(tmp_path):
    shaders = planted(tmp_path, "jacobi", "void main() {", MARK)
    cases = summary(run(tmp_path, "--shaders", shaders, matrix={"solver": ["jacobi", "sor"]},
                        env={**STEADY, "FAKE_VULKAN_CRASH": "1"}, code=3))
    assert "while the driver compiled jacobi.p32.image.spv" in cases["jacobi"]["reason"]
    assert cases["sor"]["status"] == "ok"


@pytest.mark.parametrize("env, group", [
    ({"LP_NATIVE_VECTOR_WIDTH": "128"}, 4), ({"LP_NATIVE_VECTOR_WIDTH": "512"}, 16)], ids=["4", "16"])
def test_kernels_are_right_with_other_subgroups_and_the_shapes_for_few_registers(env, group):
    env = {**env, **STEADY, "FAKE_VULKAN_VENDOR": "0x8086", "MESA_SHADER_CACHE_DISABLE": "true"}
    device = json.loads(pyrobench("devices", "--json", env=env).stdout)[-1]
    assert device["subgroup_size"] == group and device["limits"]["few_registers"]
    checks = {4: "passes/fp32/split/(curl|confine|divergence)$|solvers/fp32/tuned/vcycle$",
              16: "passes/fp16/fused/confine_diverge$|tools/fp32/(totals|many-blocks)$"}[group]
    assert "checks pass" in pyrobench("verify", "--device", device["index"], "--check", checks, env=env).stdout


CARDS = {"renderD128": ("0000:c3:00.0", "0x1002"), "renderD129": ("0000:83:00.0", "0x8086"),
         "renderD130": ("0000:43:00.0", "0x1002"), "renderD131": ("0000:03:00.0", "0x8086")}


@pytest.mark.parametrize("given, allowed, card", [
    ({"ROCR_VISIBLE_DEVICES": "1,0", "CUDA_VISIBLE_DEVICES": "1,0"}, CARDS, "0000:43:00.0"),
    ({"ROCR_VISIBLE_DEVICES": "0"}, ["renderD130"], "0000:43:00.0"),
    ({"ZE_AFFINITY_MASK": "0.1"}, CARDS, "0000:03:00.0"),
    ({"ZE_AFFINITY_MASK": "0", "ROCR_VISIBLE_DEVICES": "0"}, ["renderD129"], "0000:83:00.0"),
    ({"ROCR_VISIBLE_DEVICES": "2"}, CARDS, None),
])
def test_a_slurm_task_finds_its_amd_or_intel_card(tmp_path, given, allowed, card):
    env = host(tmp_path, **{f"sys/devices/{address}/vendor": vendor for address, vendor in CARDS.values()},
               **{f"dev/dri/{node}": "" for node in allowed})
    for node, (address, _) in CARDS.items():
        (tmp_path / "sys/class/drm" / node).mkdir(parents=True)
        (tmp_path / "sys/class/drm" / node / "device").symlink_to(tmp_path / "sys/devices" / address)
    task = pyrobench("--task", 2, "out", "quick", program=SOURCE / "scripts/slurm-sweep", code=0 if card else 3,
                     env={**env, **given, "PYROBENCH": "echo", "SLURM_ARRAY_TASK_ID": "1"})
    assert f"--device {card} " in task.stdout if card else "ROCR_VISIBLE_DEVICES=2" in task.stderr
