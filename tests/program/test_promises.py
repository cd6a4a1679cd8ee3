"""Scripts written against a release keep working, and what a release stored keeps opening."""

import json
import shutil

import pytest

from interface import interface
from support import RELEASED, SOURCE, STEADY, STORED, STORED_GPU, compare, frames, header, journal, pyrobench, summary

RELEASED_NAMES = json.loads((SOURCE / "tests/data/interface.json").read_text())
stored_folders = pytest.mark.parametrize("stored", [STORED, STORED_GPU, RELEASED], ids=lambda folder: folder.name)


def known_part(now, before):
    """`now` without the keys that were added since `before`."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {key: known_part(now[key], before[key]) for key in now if key in before}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return [known_part(*pair) for pair in zip(now, before)]
    return now


def test_released_names_remain_and_new_columns_go_last(tmp_path):
    current = interface(tmp_path)
    assert RELEASED_NAMES.keys() - current.keys() == set()
    for place, names in RELEASED_NAMES.items():
        if place.endswith(".csv"):
            assert current[place][:len(names)] == names, place
        else:
            assert set(names) - set(current[place]) == set(), place


@pytest.mark.parametrize("stored, changes", [(STORED, [0, 0, None, None]), (STORED_GPU, [0, 0, 0]), (RELEASED, [0, 0])],
                         ids=["format-1", "format-1-gpu", "format-1-ee1ddba"])
def test_a_stored_run_opens_whole(stored, changes, tmp_path):
    run, copy = stored / "run", tmp_path / "copy"
    pyrobench("merge", run, "--out", copy)
    own_to_a_merge = {"format", "id", "merged_ids", "command_line"}
    kept = {key: value for key, value in header(run).items() if key not in own_to_a_merge}
    assert known_part(header(copy), kept) == kept
    assert known_part(summary(copy), summary(run)) == summary(run)
    assert frames(copy) == frames(run)

    def entries(folder):
        # Only a merge states the order of a round.
        kept = [{**each, "round": {**each["round"], "order": ""}} if "round" in each else each for each in journal(folder)]
        return sorted(kept, key=lambda entry: (entry["case"], entry.get("round", {}).get("number", 0)))

    assert known_part(entries(copy), entries(run)) == entries(run)
    assert [case["change_percent"] for case in compare(run, copy)["cases"]] == changes


@stored_folders
def test_a_stored_scenario_keeps_its_defaults(stored):
    resolved = header(stored / "run")["scenario"]
    assert known_part(json.loads(pyrobench("scenario", stored / "scenario.json").stdout), resolved) == resolved


@stored_folders
def test_a_stored_profile_opens_whole(stored, tmp_path):
    profile = json.loads((stored / "profile.json").read_text())
    pyrobench("run", STORED / "scenario.json", "--filter", "baseline", "--rounds", 1, "--profile", stored / "profile.json", "--out", tmp_path)
    assert known_part(header(tmp_path)["profile"], profile) == profile


def test_a_stored_workload_goes_on_in_its_store_and_says_what_it_cannot_judge(tmp_path):
    folder = shutil.copytree(RELEASED / "workload", tmp_path / "workload")
    tonight = folder / "tonight"
    pyrobench("merge", tonight, "--out", tmp_path / "copy")
    assert summary(tmp_path / "copy") == summary(tonight) and frames(tmp_path / "copy") == frames(tonight)
    # The stored night lacks its pages, which are large.
    for name in ("report.html", "trend.html"):
        (tonight / name).touch()
    pyrobench("nightly", folder / "store", tonight, folder / "scenario.json", env=STEADY)
    for case in json.loads((tonight / "gate/compare.json").read_text())["cases"]:
        assert case["change_percent"] == 0 and "its outputs were not judged, because the baseline kept nothing of them" in case["reasons"]
    assert frames(tonight).items() > frames(tmp_path / "copy").items() and len(list(folder.glob("store/nights/*"))) == 3
