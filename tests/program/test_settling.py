"""Exit 0 means that nothing is likely wrong. A case that has probably regressed is timed again, or gives exit 4."""

import json
import shutil
import subprocess

import pytest
from PIL import Image

from support import BUILD, MARK, PROGRAM, STEADY, compare, edit, edit_json, header, journal, pyrobench, summary, write_journal
from workloads import SCALE, run_scale, scale


@pytest.fixture
def changed(tmp_path):
    """Makes a copy of a run on a GPU, whose times are `factor(case, round)` times as long."""
    def copy(source, factor=lambda case, number: 1, telemetry=None, **members):
        out = shutil.copytree(source, tmp_path / f"copy-{len(list(tmp_path.iterdir()))}")
        edit_json(out / "run.json", **{"id": out.name, "device": {**header(out)["device"], "type": "discrete"}, **members})
        entries = journal(out)
        for entry in filter(lambda each: "round" in each, entries):
            times = entry["round"]
            by = factor(entry["case"], times["number"])
            times.update({key: [by * ms for ms in times[key]] for key in times if key.endswith("_ms")})
            times["telemetry"] = telemetry or {key: value for key, value in times.get("telemetry", {}).items() if key != "busy_cores"}
        write_journal(out, entries)
        return out

    return copy


def exit_code(*runs):
    return subprocess.run([PROGRAM, "compare", *runs], capture_output=True).returncode


def only(name, factor):
    return lambda case, number: factor if case == name else 1


@pytest.mark.parametrize("count", range(1, 6))
def test_one_odd_baseline_night_hides_no_slowdown_and_raises_no_alarm(h100, changed, count):
    nights = h100[0]
    large = [name for name in header(nights[0])["cases"] if int(name.rsplit("x", 1)[1]) >= 128]
    assert len(large) >= 6
    for turn, name in enumerate(large):
        tonight = nights[5 + turn % 3]
        slowed = changed(tonight, only(name, 1.03))
        odd_ones = [lambda case, number, by=by: by for by in (1.007, 0.993)] + [only(name, 1.007), only(name, 0.993)]
        for odd in (odd_ones[turn % 2], odd_ones[3 - turn % 2]) if count > 1 else [None]:
            baselines = nights[:count]
            if odd:
                place = 1 + turn % (count - 1)
                baselines[place] = changed(nights[place], odd)
            assert (exit_code(*baselines, slowed), exit_code(*baselines, tonight)) == (1, 0), name


@pytest.mark.parametrize("count, slowdown", [(2, 1.02), (3, 1.02), (2, 1.05), (4, 1.05), (5, 1.05)])
def test_more_nights_catch_what_one_does_when_every_case_slows_down(h100, changed, count, slowdown):
    nights = h100[0]
    baselines = [nights[0], changed(nights[1], lambda case, number: 1.007), *nights[2:count]]
    slowed = changed(nights[7], lambda case, number: slowdown)
    with_one, with_all = ({case["case"] for case in compare(*each, slowed, code=1)["cases"] if case["verdict"] == "regressed"}
                          for each in (baselines[:1], baselines))
    assert with_one <= with_all and len(with_one) >= 6


def test_a_case_that_is_slower_in_every_noisy_round_is_no_pass(h100, changed):
    name = header(h100[0][0])["cases"][3]
    before = changed(h100[0][0], lambda case, number: (0.9, 1.0, 1.12, 0.95, 1.06)[number - 1])
    noise = (1.08, 0.88, 0.97, 1.1, 0.92)
    after = changed(h100[0][1], lambda case, number: noise[number - 1] * only(name, 1.3)(case, number))
    assert [case["case"] for case in compare(before, after, code=4)["cases"] if case["probably_regressed"]] == [name]
    assert "1 probably regressed" in pyrobench("compare", before, after, code=4).stdout
    compare(before, changed(h100[0][1], lambda case, number: noise[number - 1]))


@pytest.fixture(scope="module")
def workload(tmp_path_factory):
    dispatches = [{"name": name, "source": "scale.comp", "threads": "N", "bind": {"X": "x", "Y": "y"}, "values": {"a": 1, "n": "N"}}
                  for name in ("first", "second")]
    return run_scale(tmp_path_factory.mktemp("workload"), "--rounds", 5, env=STEADY, **{"workload.dispatches": dispatches})


@pytest.mark.parametrize("telemetry, slowdown, code", [
    ({"other_processes": 1}, 2, 4), ({"other_processes": 1}, 1, 0), ({"clock_mhz": 1000}, 1.5, 4), ({"clock_mhz": 1460}, 1.03, 0)], ids=str)
def test_a_slowdown_that_the_card_may_explain_passes_only_if_it_is_routine(workload, changed, telemetry, slowdown, code):
    compare(changed(workload, telemetry={"clock_mhz": 1500}), changed(workload, lambda case, number: slowdown, telemetry), code=code)


@pytest.mark.parametrize("slowdown, code", [(25, 4), (1, 0), (0.5, 0)])
def test_a_changed_parameter_excuses_no_slowdown(workload, changed, slowdown, code):
    scenario = header(workload)["scenario"]
    scenario["variants"][0]["GROUP"] = 1
    case, = compare(changed(workload), changed(workload, lambda case, number: slowdown, scenario=scenario), code=code)["cases"]
    assert case["verdict"] == "inconclusive" and ("frame +2400.0%" in " ".join(case["reasons"])) == (code == 4)


def test_a_dispatch_that_slows_down_is_named_although_another_gains_as_much(workload, changed):
    runs = changed(workload), changed(workload)
    for folder, times in zip(runs, ((1, 16), (16, 1))):
        entries = journal(folder)
        for entry in entries[1:]:
            for each, ms in zip(entry["round"]["passes"], times):
                each["ms"] = ms
        write_journal(folder, entries)
    case, = compare(*runs, code=1)["cases"]
    assert (case["verdict"], case["blamed_pass"], case["change_percent"]) == ("regressed", "first", 0)


def test_a_new_driver_excuses_other_details_but_no_black_or_empty_frame(h100, changed):
    def code_with(change):
        after = changed(h100[0][1], driver="a newer one")
        frame = max((after / "frames").iterdir(), key=lambda path: path.stat().st_size)
        change(Image.open(frame).convert("RGB")).save(frame)
        return exit_code(h100[0][0], after)

    assert code_with(lambda picture: picture.transpose(Image.FLIP_LEFT_RIGHT)) == 0
    assert code_with(lambda picture: Image.new("RGB", picture.size)) == 1
    assert code_with(lambda picture: Image.new("RGB", picture.size, picture.getpixel((0, 0)))) == 1


# Stands in for pyrobench on a GPU. $FIRST is the environment of a night's first run, and $LATER that of those that time again.
ON_A_GPU = f"""#!/bin/sh
case "$*" in *--retime*) card=$LATER ;; *) card=$FIRST ;; esac
LD_LIBRARY_PATH={BUILD}/fake_vulkan:{BUILD}/fake_nvml env $card "{PROGRAM}" "$@" || exit
for out; do :; done
sed -i 's/"type": "software"/"type": "discrete"/' "$out/run.json"
sed -i 's/,"busy_cores":[^,}}]*//' "$out/journal.jsonl"
"""
RIVAL = "FAKE_VULKAN_SLOWDOWN=2 FAKE_NVML_BUSY_READINGS=1000"


@pytest.mark.parametrize("later, code", [("", 0), ("FAKE_VULKAN_SLOWDOWN=2", 1), (RIVAL, 4)],
                         ids=["the rival leaves", "it stays slow", "the rival stays"])
def test_the_nightly_times_a_case_again_that_a_rival_may_have_slowed(tmp_path, later, code):
    night = ("nightly", tmp_path / "store", tmp_path / "tonight", scale(tmp_path), "--rounds", 2, "--max-rounds", 6)
    program = tmp_path / "on-a-gpu"
    program.write_text(ON_A_GPU)
    program.chmod(0o755)
    pyrobench(*night, "--accept", env={"PYROBENCH": str(program)})
    assert "timing s/default again" in pyrobench(*night, code=code, env={"PYROBENCH": str(program), "FIRST": RIVAL, "LATER": later}).stderr
    assert int(summary(tmp_path / "tonight")["default"]["rounds"]) >= 5
    assert [len(list(tmp_path.glob(f"store/{part}/*"))) for part in ("nights", "baseline")] == [2, 1]


def test_only_the_suspect_is_timed_again(tmp_path):
    source = SCALE.replace("void main() {", "#if GROUP == 16\nvoid main() { // here\n#else\nvoid main() {\n#endif")
    night = ("nightly", tmp_path / "store", tmp_path / "tonight", scale(tmp_path, source, matrix={"GROUP": [32, 16]}), "--until", 0)
    pyrobench(*night, "--accept", "--rounds", 3, env=STEADY)
    edit(tmp_path / "scale.comp", "void main() { // here", MARK)
    pyrobench(*night, code=1, env=STEADY)
    assert [case["rounds"] for case in summary(tmp_path / "tonight").values()] == ["1", "5"]
    assert "no such case" in pyrobench("run", "--resume", "--retime", "s/GROUP8", "--out", tmp_path / "tonight", code=2).stderr


def test_ab_adds_rounds_until_a_slowdown_is_settled(tmp_path):
    faster = tmp_path / "faster"
    faster.write_text(f'#!/bin/sh\nFAKE_VULKAN_SLOWDOWN=1 exec "{PROGRAM}" "$@"\n')
    faster.chmod(0o755)
    command = ("ab", faster, scale(tmp_path), "--out", tmp_path / "ab", "--force")
    pyrobench(*command, "--max-rounds", 1, code=4, env={**STEADY, "FAKE_VULKAN_SLOWDOWN": "100"})
    pyrobench(*command, "--max-rounds", 3, code=1, env={**STEADY, "FAKE_VULKAN_SLOWDOWN": "100"})
    assert [summary(tmp_path / "ab" / side)["default"]["rounds"] for side in ("old", "new")] == ["3", "3"]


@pytest.mark.parametrize("env", [{}, {"PYROBENCH": PROGRAM}], ids=["before the run", "after it"])
def test_a_night_on_another_model_leaves_the_store_as_it_was(tmp_path, env):
    night = ("nightly", tmp_path / "store", tmp_path / "tonight", scale(tmp_path), "--until", 0)
    pyrobench(*night, "--accept", env={**STEADY, "FAKE_VULKAN_VENDOR": "0x1234"})
    kept = sorted(tmp_path.glob("store/**/*"))
    assert "different GPU models" in pyrobench(*night, code=2, env={**STEADY, **env}).stderr
    assert sorted(tmp_path.glob("store/**/*")) == kept
    assert env or json.loads((tmp_path / "tonight/run.json").read_text())["device"]["vendor_id"] == 0x1234
