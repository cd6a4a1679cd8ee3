import os
import subprocess

import pytest

from support import PROGRAM, SOURCE, planted, scenario_file


@pytest.fixture
def night(tmp_path):
    """Runs one night, and returns its exit code and the nights in the baseline. `summary` is its text."""
    store, report = tmp_path / "store", tmp_path / "summary.md"
    scenario = scenario_file(tmp_path, grids=[8], matrix={"precision": ["fp32", "fp16"]})

    def run(*arguments, accept=False, ms=10, rounds=2):
        report.write_text("")
        command = [SOURCE / "scripts/nightly", *(["--accept"] * accept), store, tmp_path / "tonight", scenario,
                   "--rounds", str(rounds), *arguments]
        environment = {**os.environ, "PYROBENCH": SOURCE / "tests/program/steady_pyrobench.py", "REAL_PYROBENCH": PROGRAM,
                       "MS": str(ms), "GITHUB_STEP_SUMMARY": report}
        code = subprocess.run(command, env=environment, capture_output=True).returncode
        run.summary = report.read_text()
        return code, len(list(store.glob("baseline/*")))

    return run


def test_the_baseline_is_five_nights_after_an_accept(night, tmp_path):
    assert night() == (2, 0) and "--accept" in night.summary
    assert night(accept=True) == (0, 1)
    # The FP16 case fails, for a binding that it is not given. The comparison must still be made.
    broken = planted(tmp_path, "react", "binding = 4", "binding = 4 + 5 * FIELD_HALF")
    assert night("--shaders", broken) == (1, 1) and "is failed" in night.summary
    assert [night() for _ in range(5)] == [(0, 2), (0, 3), (0, 4), (0, 5), (0, 5)]
    assert [night(ms=ms) for ms in (10.06, 10.12)] == [(0, 5), (1, 5)], "a creep adds up"
    assert night("--grid", "1") == (2, 5)
    assert night(accept=True, ms=12) == (0, 1) and "+20.0%" in night.summary
    assert (tmp_path / "tonight/trend.html").exists()


def test_only_unchanged_nights_join_the_baseline(night):
    night(accept=True)
    assert night(ms=8) == (0, 1) and "improved" in night.summary and "1 of 5 nights" in night.summary
    assert night("--set", "scene.dt=0.01") == (0, 1) and "inconclusive" in night.summary
    assert night(ms=10.2) == (1, 1)
    assert night("--filter", "fp16", accept=True) == (0, 1) and "uncertain" not in night.summary
    assert night() == (0, 1) and "1 new" in night.summary and "accept again" in night.summary


def test_a_run_with_no_case_that_is_ok_is_not_accepted(night):
    hot = ("--filter", "fp16", "--set", "scene.combustion.heat=1e6")
    assert night(*hot, accept=True) == (3, 0) and "not accepted" in night.summary


def test_accepting_a_single_round_gets_a_warning(night):
    assert night(accept=True, rounds=1) == (0, 1) and "more --rounds" in night.summary
