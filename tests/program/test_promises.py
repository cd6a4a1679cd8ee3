"""Scripts written against a release keep working, and what a release stored keeps opening."""

import json

import pytest

from interface import interface
from support import SOURCE, STORED, STORED_GPU, compare, frames, header, journal, pyrobench, summary

RELEASED = json.loads((SOURCE / "tests/data/interface.json").read_text())
stored_folders = pytest.mark.parametrize("stored", [STORED, STORED_GPU], ids=lambda folder: folder.name)


def known_part(now, before):
    """`now` without the keys that were added since `before`."""
    if isinstance(now, dict) and isinstance(before, dict):
        return {key: known_part(now[key], before[key]) for key in now if key in before}
    if isinstance(now, list) and isinstance(before, list) and len(now) == len(before):
        return [known_part(*pair) for pair in zip(now, before)]
    return now


def test_released_names_remain_and_new_columns_go_last(tmp_path):
    current = interface(tmp_path)
    assert RELEASED.keys() - current.keys() == set()
    for place, names in RELEASED.items():
        if place.endswith(".csv"):
            assert current[place][:len(names)] == names, place
        else:
            assert set(names) - set(current[place]) == set(), place


@pytest.mark.parametrize("stored, changes", [(STORED, [0, 0, None, None]), (STORED_GPU, [0, 0, 0])], ids=["format-1", "format-1-gpu"])
def test_a_stored_run_opens_whole(stored, changes, tmp_path):
    run, copy = stored / "run", tmp_path / "copy"
    pyrobench("merge", run, "--out", copy)
    own_to_a_merge = {"format", "id", "merged_ids", "command_line"}
    kept = {key: value for key, value in header(run).items() if key not in own_to_a_merge}
    assert known_part(header(copy), kept) == kept
    assert known_part(summary(copy), summary(run)) == summary(run)
    assert frames(copy) == frames(run)

    def entries(folder):
        return sorted(journal(folder), key=lambda entry: (entry["case"], entry.get("round", {}).get("number", 0)))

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
