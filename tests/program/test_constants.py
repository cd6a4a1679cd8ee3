"""Specialization constants that share an id with the group, or that size a block."""

import json

import numpy as np
import pytest

from support import pyrobench

COUNTER = """#version 460
layout(constant_id = 0) const uint WIDTH = 32;
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Y { uint y[]; };
void main() { y[1] = WIDTH; y[2] = gl_WorkGroupSize.x; atomicAdd(y[0], 1); }
"""
SUM = """#version 460
layout(constant_id = 0) const int K = 2;
layout(push_constant) uniform Push { uint terms[K]; };
layout(binding = 0) buffer Y { uint y[]; };
void main() { for (int i = 0; i < K; ++i) y[0] += terms[i]; }
"""


def result_of(folder, source, threads, values, code=0):
    (folder / "s.comp").write_text(source)
    (folder / "s.json").write_text(json.dumps({"name": "s", "measure": {"steps": 1, "rounds": 1}, "capture": {"fields": True}, "workload": {
        "resources": {"y": {"buffer": "uint32", "shape": [3]}},
        "dispatches": [{"source": "s.comp", "threads": [threads], "bind": {"Y": "y"}, "values": values}]}}))
    printed = pyrobench("run", folder / "s.json", "--out", folder / "run", "--force", code=code)
    return printed.stderr if code else list(np.load(folder / "run/fields/default/y.npy"))


@pytest.mark.parametrize("values, expected", [({}, [64, 32, 1]), ({"WIDTH": 16}, [64, 16, 16]), ({"local_size_x": 8}, [64, 8, 8])])
def test_variables_that_share_an_id_are_set_together_or_keep_their_own_defaults(tmp_path, values, expected):
    assert result_of(tmp_path, COUNTER, 64, values) == expected


def test_the_starter_takes_the_width_that_the_author_named(tmp_path):
    (tmp_path / "s.comp").write_text(COUNTER)
    dispatch, = json.loads(pyrobench("scenario", "--from", tmp_path / "s.comp").stdout)["workload"]["dispatches"]
    assert dispatch["values"] == {"WIDTH": 32}


@pytest.mark.parametrize("terms", [[7], [1, 2, 3, 4]])
def test_a_constant_can_size_the_push_constants(tmp_path, terms):
    assert result_of(tmp_path, SUM, 1, {"K": len(terms), "terms": terms})[0] == sum(terms)


def test_an_array_of_descriptors_is_as_long_as_its_constant_says(tmp_path):
    source = "#version 460\nlayout(constant_id = 0) const int K = 2;\nbuffer Y { uint y; } all[K];\nvoid main() { all[0].y = 1; }"
    assert result_of(tmp_path, source, 1, {"K": 1})[0] == 1
    assert "declares an array of 2" in result_of(tmp_path, source, 1, {}, code=2)
