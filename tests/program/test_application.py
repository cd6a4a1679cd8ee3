import json
import sys

import pytest

from captures import GUEST
from support import PROGRAM, compare, edit_json, is_running, pyrobench, rows, summary


def application(folder, members=None, **definition):
    """The guest's frames, whose settings are in the file `settings`, as if they were built in."""
    (folder / "settings").write_text("")
    definition = {"command": ["sh", "-c", f'set -a; . ./settings; exec "{GUEST}" frames'], "outputs": ["out.bin"],
                  "environment": {"OUTPUT": "out.bin", "DISPATCHES": "30"}, **definition}
    (folder / "app.json").write_text(json.dumps({"name": "app", "application": definition, "measure": {"rounds": 1}, **(members or {})}))
    return folder / "app.json"


def run(folder, *flags, members=None, code=0, **definition):
    pyrobench("run", application(folder, members, **definition), "--out", folder / "run", *flags, code=code)
    return summary(folder / "run")


def test_the_kernels_are_the_passes_and_a_resumed_run_finds_its_folder(tmp_path):
    [row] = run(tmp_path).values()
    passes = {each["pass"]: float(each["ms"]) for each in rows(tmp_path / "run/passes.csv")}
    assert sorted(passes) == ["pass0", "pass1", "pass2"] and sum(passes.values()) == pytest.approx(float(row["frame_ms"]), rel=1e-4)
    assert row["status"] == "ok" and float(row["wall_ms"]) > float(row["frame_ms"]) and row["check"] == "unchecked"
    pyrobench("run", "--resume", "--rounds", 2, "--out", tmp_path / "run", cwd="/")
    assert summary(tmp_path / "run")["default"]["rounds"] == "2"
    pyrobench("report", tmp_path / "run", "--out", tmp_path / "page.html")
    assert "pass2" in (tmp_path / "page.html").read_text()


def test_only_a_variant_with_the_first_ones_outputs_gets_a_speed_up(tmp_path):
    found = run(tmp_path, command=[str(GUEST), "{SCENE}"], parameters={"SCENE": "frames", "GAIN": 2, "NAMES": True},
                environment={"OUTPUT": "{NAMES}.bin", "GAIN": "{GAIN}", "NAMES": "{NAMES}", "DISPATCHES": "3", "OTHER": "{x} ${y}"},
                outputs=["{NAMES}.bin"],
                members={"variants": [{"name": "first"}, {"name": "same", "NAMES": False}, {"name": "other", "GAIN": 3}]})
    assert {name: (row["check"], row["speedup"] != "") for name, row in found.items()} == {
        "first": ("pass", True), "same": ("pass", True), "other": ("unchecked", False)}
    assert "is not that of first" in found["other"]["reason"]


def test_floats_in_an_npy_may_differ_by_rounding(tmp_path):
    script = f"import numpy, os; os.system('{GUEST} discarded'); numpy.save('y.npy', [[1, {{SCALE}}, 1, 1, 1e5]] * 9000)"
    found = run(tmp_path, command=[sys.executable, "-c", script], parameters={"SCALE": 1}, outputs=["y.npy"],
                members={"matrix": {"SCALE": [1, 1.000001, 1.001]}})
    assert [row["check"] for row in found.values()] == ["pass", "pass", "unchecked"]


def test_a_program_that_fails_fails_only_its_case(tmp_path):
    (tmp_path / "out.bin").write_text("from an earlier run")
    scripts = {"right": f'"{GUEST}" discarded', "exit": f'"{GUEST}" discarded; echo no luck >&2; exit 5', "crash": f'exec "{GUEST}" crash',
               "idle": "true", "stale": f'OUTPUT=elsewhere "{GUEST}" discarded',
               "fickle": f'"{GUEST}" discarded; echo $$ >> out.bin',
               "seldom": f'"{GUEST}" discarded; echo >> runs; [ $(wc -l < runs) != 2 ]'}
    found = run(tmp_path, command=["sh", "-c", "{SCRIPT}"], parameters={"SCRIPT": ""}, code=3,
                members={"variants": [{"name": name, "SCRIPT": script} for name, script in scripts.items()]})
    assert [row["status"] for row in found.values()] == ["ok"] + ["failed"] * 6
    for name, reason in {"exit": "exit code 5: no luck", "crash": "crashed", "idle": "opened no Vulkan", "stale": "did not write out.bin",
                         "fickle": "differs from run to run", "seldom": "exit code 1"}.items():
        assert reason in found[name]["reason"]


def test_a_program_that_hangs_is_ended_with_its_children(tmp_path):
    [row] = run(tmp_path, command=["sh", "-c", "sleep 600 & echo $! >> children; wait"], timeout=0.5, code=3).values()
    children = (tmp_path / "children").read_text().split()
    assert "ran for 0.5 s and was stopped" in row["reason"] and children and not any(map(is_running, children))


@pytest.mark.parametrize("names", [1, 0])
def test_the_nightly_blames_the_slower_kernel_even_if_its_hash_has_changed(tmp_path, names):
    scenario = application(tmp_path, {"measure": {"rounds": 5}})

    def night(settings, *flags, code):
        (tmp_path / "settings").write_text(f"NAMES={names}\nDISPATCHES=6\n{settings}")
        pyrobench("nightly", tmp_path / "store", tmp_path / settings, scenario, "--until", 0, *flags, code=code)
        return tmp_path / settings

    first = night("A=1", "--accept", code=0)
    slow = night("EXTRA=4000", code=1)
    [case] = compare(first, slow, code=1)["cases"]
    slowest = max(rows(slow / "passes.csv"), key=lambda row: float(row["ms"]))["pass"]
    assert case["blamed_pass"] == slowest and any(reason.startswith(slowest + " +") for reason in case["reasons"])
    assert slowest == "pass2" if names else any("is taken to be an edit of" in reason for reason in case["reasons"])
    assert not any("output" in reason for reason in case["reasons"])
    assert "app/default" in pyrobench("history", first, slow, code=None).stdout


def test_the_gate_compares_the_outputs(tmp_path):
    scenario = application(tmp_path)
    for name, settings in {"before": "", "again": "", "after": "GAIN=3"}.items():
        (tmp_path / "settings").write_text(settings)
        pyrobench("run", scenario, "--out", tmp_path / name)
    assert "out.bin" not in str(compare(tmp_path / "before", tmp_path / "again", code=None)["cases"][0]["reasons"])
    assert "its output out.bin changed" in str(compare(tmp_path / "before", tmp_path / "after", code=1)["cases"][0]["reasons"])


def test_ab_and_tune_run_the_program_in_its_own_folder(tmp_path):
    scenario = application(tmp_path, {"matrix": {"N": [1, 0]}}, parameters={"N": 1},
                           environment={"OUTPUT": "out.bin", "DISPATCHES": "3", "NAMES": "{N}"})
    pyrobench("ab", PROGRAM, scenario, "--filter", "N1", "--threshold", 1000, "--out", tmp_path / "elsewhere/ab", code=None)
    assert [summary(tmp_path / "elsewhere/ab" / side)["N1"]["status"] for side in ("old", "new")] == ["ok", "ok"]
    pyrobench("tune", scenario, "--out", tmp_path / "elsewhere/tuned")
    assert "#define N " in (tmp_path / "elsewhere/tuned/tuning.h").read_text()


@pytest.mark.parametrize("definition, message", [
    ({}, "application.command: this key is required"),
    ({"command": "./game --fast"}, "a list of words"),
    ({"command": ["true"], "folder": "nowhere"}, "nowhere is no folder"),
    ({"command": ["true", "{n}"], "parameters": {"N": 1}}, "{N} stands nowhere"),
    ({"command": ["true"], "environment": {"A=B": "C"}}, "has no ="),
    ({"command": ["true"], "output": ["a"]}, 'did you mean "outputs"')])
def test_a_wrong_definition_is_refused(tmp_path, definition, message):
    edit_json(application(tmp_path), application=definition)
    assert message in pyrobench("run", tmp_path / "app.json", "--out", tmp_path / "run", code=2).stderr and not (tmp_path / "run").exists()
