import json
import os
import shutil
import signal
import subprocess

import numpy as np
import pytest

from captures import GUEST, VALIDATED, alone, capture, captured_unchanged, definition, filtering, kernels, lifted, share_that_passes
from support import PROGRAM, SOURCE, edit, edit_json, pyrobench, summary

# The scenes of tests/guest, with the calls that each makes.
CALLS = {"update_template": 1, "push_descriptors": 1, "dynamic_offsets": 1, "descriptor_array": 1, "overlap": 1, "addresses": 1,
         "indirect": 2, "images": 2, "stale_descriptor": 1, "steady_output": 10, "resubmitted": 23, "secondary": 10, "discarded": 1,
         "threads": 100, "timeline": 2, "steady_member": 10, "freed_in_flight": 1}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """The folder of a scene's capture, which is made once."""
    root = tmp_path_factory.mktemp("scenes")

    def folder_of(name):
        if not (root / name).exists():
            captured_unchanged(root / name, GUEST, name, env=VALIDATED)
        return root / name
    return folder_of


def events(folder):
    return [event for event in json.loads((folder / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]


def values(folder, name, file):
    return np.fromfile(lifted(folder, name).with_name(file), np.float32)


def run_variants(scenario, out, variants, code):
    edit_json(scenario, variants=[{"name": name, **changes} for name, changes in variants.items()], measure={"steps": 1, "rounds": 1})
    pyrobench("run", scenario, "--out", out, code=code)
    return {name: row["check"] for name, row in summary(out).items()}


@pytest.mark.parametrize("name", CALLS)
def test_each_way_to_bind_and_to_submit_is_timed_and_lifted(scene, name):
    [row] = kernels(scene(name)).values()
    assert (row["kernel"], int(row["calls"]), row["check"]) == (name, CALLS[name], "pass")
    calls = events(scene(name))
    assert len(calls) == CALLS[name] and sum(call["dur"] for call in calls) == pytest.approx(1000 * float(row["total_ms"]), rel=1e-3)
    # A call that took its timestamps from another would start when that one does.
    assert len({call["ts"] for call in calls}) == CALLS[name] and all(call["dur"] > 0 for call in calls)


def test_data_is_copied_when_it_is_submitted_and_not_when_it_is_recorded(scene):
    assert set(values(scene("resubmitted"), "resubmitted", "X.bin")) in ({1}, {8})
    assert set(values(scene("timeline"), "timeline", "X.bin")) == {7}


def test_buffers_that_overlap_become_views_of_one_resource(scene):
    workload = definition(scene("overlap"), "overlap")
    assert workload["dispatches"][0]["bind"] == {"0:0": "Whole", "0:1": {"resource": "Whole", "offset": 256}}
    before, after = (values(scene("overlap"), "overlap", file) for file in ("Whole.bin", "Whole.expected.bin"))
    assert (after[:64] == before[:64]).all() and after[64:] == pytest.approx(3 * before[64:])


def test_what_lies_behind_an_address_gets_its_type(scene):
    assert {each["buffer"] for each in definition(scene("addresses"), "addresses")["resources"].values()} == {"float32"}


@pytest.mark.parametrize("name, reason", [("srgb", "VkFormat 43"), ("address_in_buffer", "holds the address of another"),
                                          ("unrepeatable", "its replay differs")])
def test_a_kernel_that_cannot_be_lifted_is_timed_and_named_with_the_reason(tmp_path, name, reason):
    said = capture(tmp_path, GUEST, name, env=VALIDATED)
    row = kernels(tmp_path)[name]
    assert reason in row["reason"] and float(row["total_ms"]) > 0 and row["workload"] == row["check"] == ""
    assert f"{name} is not lifted: {row['reason']}" in said.stderr and "VUID" not in said.stdout and not (tmp_path / "workloads").exists()


def test_a_lifted_folder_runs_elsewhere_with_other_sources_and_constants(scene, tmp_path):
    folder = shutil.copytree(lifted(scene("update_template"), "update_template").parent, tmp_path / "moved")
    for name in ("axpy.comp", "common.glsl"):
        shutil.copy(SOURCE / "tests/guest/shaders" / name, folder)
    edit(shutil.copy(folder / "axpy.comp", folder / "wrong.comp"), "i >= count", "i >= count - 1")
    source = "workload.dispatches.0.source"
    assert run_variants(folder / "scenario.json", tmp_path / "run", {
        "lifted": {}, "decompiled": {source: "update_template.comp"}, "own": {source: "axpy.comp"}, "narrow": {"SPEC_local_size_x": 16},
        "wrong": {source: "wrong.comp"}, "fewer": {"SPEC_ROUNDS": 2}}, code=1) == {
        "lifted": "pass", "decompiled": "pass", "own": "pass", "narrow": "pass", "wrong": "fail", "fewer": "fail"}


def test_an_output_that_held_its_results_already_does_not_let_an_idle_variant_pass(scene, tmp_path):
    folder = shutil.copytree(lifted(scene("steady_output"), "steady_output").parent, tmp_path / "moved")
    assert not values(scene("steady_output"), "steady_output", "Y.expected.bin")[1024:].any()
    assert run_variants(folder / "scenario.json", tmp_path / "run", {"lifted": {}, "idle": {"workload.dispatches.0.values.count": 0}},
                        code=1) == {"lifted": "pass", "idle": "fail"}


@pytest.mark.parametrize("skip", [0, 3])
def test_nor_does_a_member_that_held_its_result_already(tmp_path, skip):
    capture(tmp_path, GUEST, "steady_member", flags=["--skip", skip])
    assert run_variants(lifted(tmp_path, "steady_member"), tmp_path / "run", {"lifted": {}, "dark": {"workload.dispatches.0.values.count": 0}},
                        code=1) == {"lifted": "pass", "dark": "fail"}


def test_an_output_that_may_stay_is_still_compared(scene, tmp_path):
    folder = shutil.copytree(lifted(scene("addresses"), "addresses").parent, tmp_path / "moved")
    swapped = {"workload.dispatches.0.values.target": {"address": "source"}}
    assert run_variants(folder / "scenario.json", tmp_path / "run", {"lifted": {}, "swapped": swapped}, code=1)["swapped"] == "fail"
    assert summary(tmp_path / "run")["swapped"]["check_fault"].startswith("source[")


def test_kernels_are_named_by_names_labels_and_hashes_that_stay(tmp_path):
    capture(tmp_path / "first", GUEST, "names", flags=["--filter", "label|dd"], env=VALIDATED)
    capture(tmp_path / "second", GUEST, "names", flags=["--top", 0])
    names = sorted(kernels(tmp_path / "first"))
    assert names == sorted(kernels(tmp_path / "second")) and not (tmp_path / "second/workloads").exists()
    assert names[:2] == ["'=../ódd \"name\"", "by label"] and [name[:-8] for name in names[2:]] == ["kernel-", "twice-", "twice-"]
    folders = list((tmp_path / "first/workloads").iterdir())
    assert len(folders) == 2 and all((folder / "scenario.json").exists() for folder in folders)


def test_consecutive_dispatches_become_one_frame(tmp_path):
    captured_unchanged(tmp_path, GUEST, "chain", flags=["--frame", 3, "--skip", 4, "--filter", "first"], env=VALIDATED)
    workload = definition(tmp_path, "frame")
    assert [step.get("name", "copy") for step in workload["dispatches"]] == ["first", "second", "copy", "second"]
    # The program had the first kernel's results there already, from its last frame.
    assert "from" not in workload["resources"][workload["dispatches"][0]["bind"]["0:1"]]
    assert run_variants(lifted(tmp_path, "frame"), tmp_path / "run", {"lifted": {}, "idle": {"workload.dispatches.0.values.count": 0}},
                        code=1) == {"lifted": "pass", "idle": "fail"}


def test_a_frame_starts_again_if_its_commands_are_discarded(tmp_path):
    capture(tmp_path, GUEST, "discarded", flags=["--frame", 1])
    assert len(definition(tmp_path, "frame")["dispatches"]) == 1


def test_skip_copies_a_later_submission(tmp_path):
    capture(tmp_path, GUEST, "resubmitted", flags=["--skip", 5])
    assert set(values(tmp_path, "resubmitted", "X.bin")) == {13}


def test_data_over_the_limit_is_not_copied(tmp_path):
    capture(tmp_path, GUEST, "frames", flags=["--limit", 1], env={"SIZE": "100000", "DISPATCHES": "3", "FRAMES": "1", "ROUNDS": "1"})
    assert all("--limit" in row["reason"] and row["calls"] == "1" for row in kernels(tmp_path).values())


def test_child_processes_are_captured_together(tmp_path):
    found = captured_unchanged(tmp_path, "sh", "-c", f'"{GUEST}" discarded & "{GUEST}" discarded; wait; "{GUEST}" secondary')
    assert {name: (row["calls"], row["check"]) for name, row in found.items()} == {"discarded": ("2", "pass"), "secondary": ("10", "pass")}
    assert len({event["pid"] for event in events(tmp_path)}) == 3


def test_the_exit_code_is_the_programs(tmp_path):
    capture(tmp_path / "seven", GUEST, "discarded", flags=["--top", 0], env={"EXIT": "7"}, code=7)
    assert "opened no Vulkan device" in capture(tmp_path / "none", "true", code=3).stderr
    assert "finished no compute dispatch" in capture(tmp_path / "none", GUEST, "idle", code=3).stderr
    capture(tmp_path / "none", "sh", "-c", "exit 9", code=9)
    assert "cannot start no-such-program" in capture(tmp_path / "none", "no-such-program", code=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["seven"]


def test_the_program_gets_its_input_its_arguments_and_the_usual_signals(tmp_path):
    command = ["sh", "-c", 'cat; echo "$@"; grep ^Sig[IB] /proc/self/status; ls /proc/self/fd', "sh", "--out", "", "a b", "--", "[1,2]", "-h"]
    said = pyrobench("capture", "--out", tmp_path, "--", *command, input="typed\n", code=3).stdout
    assert said == "typed\n" + subprocess.run(command, input="", capture_output=True, text=True).stdout


def test_a_crash_leaves_what_was_captured(tmp_path):
    assert "was ended by a signal: Aborted" in capture(tmp_path, GUEST, "crash", code=128 + signal.SIGABRT).stderr
    assert kernels(tmp_path)["crash"]["check"] == "pass"


@pytest.mark.parametrize("send, number", [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)])
def test_a_signal_reaches_the_program_and_leaves_what_was_captured(tmp_path, send, number):
    with subprocess.Popen([PROGRAM, "capture", "--out", tmp_path, "--", GUEST, "endless"], stdout=subprocess.PIPE, start_new_session=True,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        assert process.stdout.readline() == b"waiting\n"
        send(process.pid, number)
        assert process.wait(60) == 128 + number
    assert kernels(tmp_path)["endless"]["check"] == "pass"


def test_only_a_captures_own_files_are_replaced(tmp_path):
    capture(tmp_path, GUEST, "discarded")
    mine = lifted(tmp_path, "discarded").with_name("mine.comp")
    mine.write_text("mine")
    (tmp_path / "kernels.csv").unlink()
    assert "--force" in capture(tmp_path, GUEST, "indirect", code=2).stderr
    capture(tmp_path, "true", flags=["--force"], code=3)
    assert lifted(tmp_path, "discarded").exists()
    capture(tmp_path, GUEST, "indirect", flags=["--force"])
    assert list(mine.parent.iterdir()) == [mine] and list(kernels(tmp_path)) == ["indirect"]
    (tmp_path / "other").mkdir()
    (tmp_path / "other/trace.json").write_text("mine")
    assert "trace.json" in capture(tmp_path / "other", GUEST, "indirect", flags=["--force"], code=2).stderr


@pytest.mark.parametrize("filters", ["gblur_vulkan=size=5,scale_vulkan=64:48", "libplacebo=w=128:h=96:upscaler=ewa_lanczos"])
def test_ffmpeg(tmp_path, filters):
    assert share_that_passes(captured_unchanged(tmp_path, *filtering("ffmpeg", filters))) >= 90


def test_the_tarball_brings_the_layer(installed, tmp_path):
    said = pyrobench("capture", "--out", tmp_path, "--", GUEST, "discarded", program=installed / "bin/pyrobench", env={"PATH": ""})
    assert said.stdout == alone(GUEST, "discarded") and kernels(tmp_path)["discarded"]["check"] == "pass"
    needed = alone("objdump", "-p", installed / "lib/pyrobench/libpyrobench-layer.so")
    assert "libc.so" in needed and "libstdc++" not in needed
