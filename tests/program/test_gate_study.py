import pytest

from gate_study import judge
from steady_pyrobench import copy_as_gpu_run
from support import run


@pytest.fixture(scope="module")
def timed(tmp_path_factory):
    """Makes copies of one real run, with the times that a test asks for."""
    measured = run(tmp_path_factory.mktemp("measured"), "--rounds", 5, grids=[8])
    return lambda ms=10, **changes: copy_as_gpu_run(measured, tmp_path_factory.mktemp("run"), ms, **changes)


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
