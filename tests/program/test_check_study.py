import pytest

import check_study
from support import LONG


@pytest.mark.parametrize("name", check_study.KERNELS)
def test_every_planted_fault_fails_and_no_right_rewrite_does(tmp_path, name):
    # The gate takes two more runs, so the kernels take turns at which type it gets.
    gated = list(check_study.TYPES)[list(check_study.KERNELS).index(name) % 3]
    for type_ in check_study.TYPES if LONG else [gated]:
        counts, mistakes = check_study.study(tmp_path / type_, name, type_, seed=1, with_gate=type_ == gated)
        assert mistakes == [] and counts["faults"] >= 3 and counts["right variants"] >= 2
