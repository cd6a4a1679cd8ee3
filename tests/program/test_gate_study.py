import json
import shutil

import pytest

from gate_study import judge
from support import edit_json, journal, run


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    """Makes copies of one real run, as if from a GPU on which every time was `ms`, give or take `spread`."""
    measured = run(tmp_path_factory.mktemp("measured"), "--rounds", 5, grids=[8])

    def copy(ms=10, spread=0, slow_pass=None):
        folder = shutil.copytree(measured, tmp_path_factory.mktemp("run"), dirs_exist_ok=True)
        device = json.loads((folder / "run.json").read_text())["device"]
        edit_json(folder / "run.json", id=folder.name, device={**device, "type": "discrete"})
        entries = journal(folder)
        for i, times in enumerate(entry["round"] for entry in entries if "round" in entry):
            times.pop("telemetry", None)
            times.update({key: [ms + spread * (i - 2)] for key in times if key.endswith("_ms")})
            for each in times["passes"]:
                each["ms"] = 2 if each["pass"] == slow_pass else 1
        (folder / "journal.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
        return folder

    return copy


def test_a_quiet_gate_that_blames_the_slowed_kernel_passes(timed, capsys):
    assert judge([timed() for _ in range(6)], [timed(10.2, slow_pass="gradient")], "gradient")
    printed = capsys.readouterr().out
    assert "unchanged pairs: 0 of 30 fail; 30 of 30 cases are unchanged" in printed
    assert "slowed, five baselines: 1 of 1 fail and blame gradient alone" in printed
    assert "regressed in 6, frame +2.0 to +2.0%" in printed


@pytest.mark.parametrize("second, slowed, printed", [
    ({"spread": 0.1}, {"ms": 20, "slow_pass": "gradient"}, "t/default/8x8x8: inconclusive in 2, first with"),
    ({"ms": 10.2}, {"ms": 20, "slow_pass": "gradient"}, "unchanged pairs: 1 of 2 fail"),
    ({}, {"slow_pass": "gradient"}, "slowed pairs: 0 of 2 fail"),
    ({}, {"ms": 20, "slow_pass": "curl"}, "slowed pairs: 0 of 2 fail"),
], ids=["noise", "false alarm", "missed slowdown", "wrong pass"])
def test_each_fault_of_the_gate_fails_the_study(timed, capsys, second, slowed, printed):
    assert not judge([timed(), timed(**second)], [timed(**slowed)], "gradient")
    assert printed in capsys.readouterr().out
