import json
import subprocess
import sys

import pytest

from support import pyrobench


def test_it_lists_kernels_solvers_and_ceilings():
    names = set(pyrobench("micro", "--grid", 40, "--benchmark_list_tests").stdout.replace("/manual_time", "").split())
    assert names >= {"ceiling/buffer_copy", "ceiling/dispatch", "ceiling/image_copy/fp16", "ceiling/trilinear/fp32",
                     "ceiling/arithmetic/fp16", "kernel/advect_react/fp16/40x40x40", "kernel/smooth-textbook/fp32/40x40x40",
                     "kernel/voxelize+obstacles/fp32/40x40x40", "solver/mgpcg-tuned/fp32/40x40x40"}


@pytest.mark.long
def test_googles_compare_script_reads_its_output(tmp_path):
    out = tmp_path / "micro.json"
    pyrobench("micro", "--grid", 8, "--benchmark_filter=ceiling|(kernel/(emit|gradient)|vcycle-tuned)/fp16",
              "--benchmark_min_time=0.001", "--benchmark_repetitions=2", f"--benchmark_out={out}")
    results = {row["name"]: row for row in json.loads(out.read_text())["benchmarks"]}
    gradient = results["kernel/gradient/fp16/8x8x8/manual_time"]
    assert round(gradient["bytes_per_second"] * gradient["real_time"] / 1e6) == 8 ** 3 * 18
    compared = subprocess.run([sys.executable, "/usr/share/benchmark/compare.py", "--no-color", "benchmarks", out, out],
                              capture_output=True, text=True, check=True)
    assert "solver/vcycle-tuned/fp16/8x8x8" in compared.stdout


def test_bad_flags_are_refused():
    for flag in ("--benchmark_wrong=1", "--benchmark_format=xml", "--benchmark_filter=nothing"):
        pyrobench("micro", "--grid", 8, flag, code=2)
