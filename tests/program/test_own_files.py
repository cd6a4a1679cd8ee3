"""Nothing of the user's is replaced or removed, whatever it is called."""

import shutil

import pytest

from support import PROGRAM, RELEASED, STEADY, pyrobench, run, scenario_file
from workloads import run_scale, scale

LOOKALIKES = ["shader-sources/mine.comp", "shader-sources/scenario/mine.comp", "volumes/shot_8x8x8_0001.vdb",
              "frames/shot_8x8x8_0003.png", "fields/default/mine.npy", "references/0123456789abcdef.png"]


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
    return folder


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def are_kept(folder, *names):
    return all(files_in(folder).get(name) == b"mine" for name in names)


@pytest.mark.parametrize("name", ["summary.csv", "run.json", "shader-sources/mine.comp", "volumes/shot_8x8x8_0001.vdb", "history.csv",
                                  "gate/junit.xml"])
def test_the_nightly_refuses_a_folder_that_is_no_run(tmp_path, name):
    out = plant(tmp_path / "out", name)
    assert name.split("/")[0] in pyrobench("nightly", "--accept", tmp_path / "store", out, scale(tmp_path), code=2).stderr
    assert files_in(out) == {name: b"mine"} and not (tmp_path / "store").exists()


def test_force_removes_only_what_a_run_wrote(tmp_path):
    scenario = scale(plant(tmp_path, *LOOKALIKES), capture={"fields": True})
    before = files_in(tmp_path)
    assert "would write into it" in pyrobench("run", scenario, "--out", ".", cwd=tmp_path, code=2).stderr
    pyrobench("run", scenario, "--out", ".", "--force", cwd=tmp_path)
    assert (tmp_path / "fields/default/y.npy").exists()
    (tmp_path / "run.json").write_text("damaged")
    pyrobench("run", scenario, "--out", ".", "--force", "--set", "capture.fields=false", cwd=tmp_path)
    assert before.items() <= files_in(tmp_path).items() and not (tmp_path / "fields/default/y.npy").exists()


@pytest.mark.parametrize("name, code", [("summary.csv", 2), ("frames/default_8x8x8_0003.png", 3)])
def test_force_overwrites_no_file_that_has_the_name_of_a_runs(tmp_path, name, code):
    out = plant(tmp_path / "run", name)
    result = pyrobench("run", scenario_file(tmp_path, grids=[8]), "--out", out, "--force", code=code)
    assert "pyrobench did not write it" in result.stderr and are_kept(out, name)


def test_force_keeps_a_runs_copy_of_a_shader_that_is_now_the_source(tmp_path):
    out = run_scale(tmp_path)
    scenario = scale(tmp_path, **{"workload.dispatches.0.source": "run/shader-sources/scenario/scale.comp"})
    assert "--force would remove" in pyrobench("run", scenario, "--out", out, "--force", code=2).stderr


def test_a_list_that_was_tampered_with_removes_nothing_outside_its_folder(tmp_path):
    out = run_scale(plant(tmp_path, "notes.txt"))
    with open(out / ".pyrobench-run", "a") as ledger:
        ledger.write(f"\0../notes.txt\n\0{tmp_path}/notes.txt\n\0frames/../../notes.txt\n\0summary.c")
    run_scale(tmp_path, "--force")
    assert are_kept(tmp_path, "notes.txt")


def test_a_list_that_outlived_its_run_removes_nothing(tmp_path):
    out = run_scale(tmp_path)
    for path in out.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    plant(out, "summary.csv")
    pyrobench("nightly", "--accept", tmp_path / "store", out, tmp_path / "s.json", code=2)
    run_scale(tmp_path, "--force", code=2)
    assert are_kept(out, "summary.csv")


def test_a_released_run_is_replaced_and_the_files_beside_it_stay(tmp_path):
    mine = [name for name in LOOKALIKES if "scenario/" not in name] + ["fields/GROUP16.npy", "history.csv"]
    for source in (RELEASED / "run", RELEASED / "workload/tonight"):
        out = plant(shutil.copytree(source, tmp_path / "run", ignore=shutil.ignore_patterns("gate")), *mine)
        run(tmp_path, "--force", grids=[8], capture={"steps": [], "size": [8, 8], "look": False})
        assert are_kept(out, *mine) and {name for name in files_in(out) if "/" in name} == set(mine) - {"history.csv"}
        shutil.rmtree(out)


def test_compare_and_ab_leave_other_reports_alone(tmp_path):
    measured, out = run_scale(tmp_path), plant(tmp_path / "out", "junit.xml", "diff/mine.diff.png")
    assert "junit.xml would be overwritten" in pyrobench("compare", measured, measured, "--out", out, code=2).stderr
    assert are_kept(out, "junit.xml")
    (out / "junit.xml").unlink()
    for _ in range(2):
        pyrobench("compare", measured, measured, "--out", out)
    plant(out, "scenario.json")
    pyrobench("ab", PROGRAM, tmp_path / "s.json", "--out", out, "--force", code=2)
    assert are_kept(out, "diff/mine.diff.png", "scenario.json")


@pytest.mark.parametrize("name", ["scenario.json", "profile.json", "tuning.h", "trials.csv", "trials.jsonl", "tuning.json"])
def test_tune_overwrites_no_file_that_has_the_name_of_a_tunings(tmp_path, name):
    out = plant(tmp_path / "tuned", name)
    assert "did not write it" in pyrobench("tune", scale(tmp_path), "--out", out, "--force", code=2).stderr
    assert files_in(out) == {name: b"mine"}


def test_a_store_makes_room_only_with_its_own_nights(tmp_path):
    store = shutil.copytree(RELEASED / "workload/store", tmp_path / "store")
    oldest, second = sorted(store.glob("nights/*"))
    for day in range(60):
        shutil.copytree(second, store / f"nights/20270101T0000{day:02}.000000000")
    plant(store, "nights/0-holiday/photo.png", f"nights/{oldest.name}/notes.txt")
    pyrobench("nightly", store, tmp_path / "tonight", RELEASED / "workload/scenario.json", env=STEADY)
    assert are_kept(store, "nights/0-holiday/photo.png", f"nights/{oldest.name}/notes.txt") and not second.exists()


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[:99])], ids=["deleted", "cut"])
def test_a_report_names_a_damaged_frame(tmp_path, damage):
    folder = shutil.copytree(RELEASED / "run", tmp_path / "run")
    assert pyrobench("report", folder, "--out", tmp_path / "r.html").stderr == ""
    damage(folder / "frames/sparse_12x12x12_0003.png")
    assert "sparse_12x12x12_0003.png" in pyrobench("report", folder, "--out", tmp_path / "r.html").stderr
    assert "sparse_12x12x12_0003.png" in (tmp_path / "r.html").read_text()
