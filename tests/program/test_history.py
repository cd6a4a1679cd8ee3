import csv
import io
import json
import random

import pytest

from steady_pyrobench import copy_as_gpu_run
from support import edit_json, header, pyrobench, run


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    return run(tmp_path_factory.mktemp("measured"), "--rounds", 2, grids=[8])


@pytest.fixture
def nights(measured, tmp_path):
    """Makes 20 nights with 0.1% of noise. From the thirteenth, `gradient` is slower and run.json has `members`."""
    def make(slowdown, **members):
        noise = random.Random(1)
        folders = []
        for i in range(20):
            ms = 10 * (1 + slowdown(i) + noise.gauss(0, 0.001))
            folders.append(copy_as_gpu_run(measured, tmp_path / f"n{i}", ms, slow_pass="gradient" if i >= 12 else None))
            edit_json(folders[-1] / "run.json", **{"time": f"2030-01-{i + 1:02}T00:00:00Z", **(members if i >= 12 else {})})
        return sorted(folders)

    return make


def changes_in(folders):
    return json.loads(pyrobench("history", *folders, "--json").stdout)["changes"]


def step(night):
    return 0.01 * (night >= 12)


def test_a_step_is_placed_with_its_pass_and_its_labels(nights, tmp_path):
    folders = nights(step, labels={"commit": "=bad"})
    change, = changes_in(folders)
    assert (change["run"], change["blamed_pass"], change["labels"]) == (str(tmp_path / "n12"), "gradient", {"commit": "=bad"})
    assert change["change_percent"] == pytest.approx(1, abs=0.15)
    table = list(csv.DictReader(io.StringIO(pyrobench("history", *folders, "--csv").stdout)))
    assert [row["run"] for row in table] == [str(tmp_path / f"n{i}") for i in range(20)]
    assert [row["change"] for row in table] == [""] * 12 + ["step"] + [""] * 7
    assert "1 change in 20 runs" in pyrobench("history", *folders).stdout


@pytest.mark.parametrize("cause", ["driver", "code", "scene", "settings", "unknown"])
def test_a_change_gets_its_cause(nights, measured, cause):
    scenario = header(measured)["scenario"]
    members = {"driver": {"driver": "newer"}, "code": {"shader_hash": "1"}, "unknown": {},
               "scene": {"scenario": {**scenario, "scene": {**scenario["scene"], "dt": 0.01}}},
               "settings": {"scenario": {**scenario, "variants": [{"name": "default", "cycles": 2}]}}}
    assert [change["cause"] for change in changes_in(nights(step, **members[cause]))] == [cause]


def test_a_creep_is_found_and_a_flat_series_has_no_change(nights):
    change, = changes_in(nights(lambda night: 0.001 * night))
    assert change["kind"] == "creep" and change["change_percent"] == pytest.approx(1.9, abs=0.3)
    assert changes_in(nights(lambda night: 0)) == []


def test_a_damaged_night_is_skipped(nights):
    folders = nights(step)
    (folders[0] / "run.json").write_text("{")
    assert f"{folders[0]} is skipped" in pyrobench("history", *folders).stderr and len(changes_in(folders)) == 1
    pyrobench("history", folders[0], code=2)


def test_one_odd_night_is_an_outlier_and_hides_no_step(nights, tmp_path):
    folders = nights(lambda night: 0.3 * (night == 5) + step(night))
    odd, lasting = changes_in(folders)
    assert (odd["kind"], odd["run"], odd["change_percent"]) == ("outlier", str(tmp_path / "n5"), pytest.approx(30, abs=0.5))
    assert (lasting["kind"], lasting["run"]) == ("step", str(tmp_path / "n12"))
    assert [change["kind"] for change in changes_in([tmp_path / f"n{i}" for i in range(3, 8)])] == ["outlier"]
    assert "an outlier of one night" in pyrobench("history", *folders).stdout


SLOW_NIGHTS = {2, 3, 6, 9, 10, 11, 15, 18}


def test_two_times_that_the_same_code_lands_on_are_no_steps(nights):
    folders = nights(lambda night: 0.08 * (night in SLOW_NIGHTS))
    change, = changes_in(folders)
    assert (change["kind"], change["change_percent"]) == ("bimodal", pytest.approx(8, abs=0.3))
    assert "bimodal: two times, 8." in pyrobench("history", *folders).stdout
    for night in SLOW_NIGHTS:
        edit_json(folders[0].parent / f"n{night}/run.json", shader_hash="edited")
    assert {change["kind"] for change in changes_in(folders)} == {"step", "outlier"}, "each switch has a cause"


def test_a_lasting_step_shows_beside_two_times(nights, tmp_path):
    found = changes_in(nights(lambda night: 0.08 * (night in SLOW_NIGHTS and night < 12) + 0.3 * (night >= 14)))
    assert [(change["kind"], change["run"]) for change in found] == [("bimodal", str(tmp_path / "n2")), ("step", str(tmp_path / "n14"))]
