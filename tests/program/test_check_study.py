import pytest

import check_study


@pytest.mark.parametrize("name", check_study.KERNELS)
def test_every_planted_fault_fails_and_no_right_rewrite_does(tmp_path, name):
    for type_ in check_study.TYPES:
        counts, mistakes = check_study.study(tmp_path / type_, name, type_, seed=1)
        assert mistakes == [] and counts["faults"] >= 3 and counts["right variants"] >= 2
