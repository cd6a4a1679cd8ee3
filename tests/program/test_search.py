"""The search of a workload's matrix, on tables of times and on a device whose times are counted."""

import itertools
import json
import math
import shutil
import statistics
import subprocess

import pytest

from search_study import share_found
from support import PROGRAM, STEADY, edit_json, pyrobench, rows, summary
from workloads import SCALE, scale, several_sizes


def tiles():
    """A made-up kernel with 8,192 variants. Large tiles fail, and powers of two are faster."""
    for x, y, depth, path, idle in itertools.product(range(8, 136, 8), range(1, 9), range(1, 9), ("plain", "shared"), range(4)):
        ms = 1 + 0.3 * math.log2(x * y / 192) ** 2 + 0.03 * (depth - y) ** 2 + 0.2 * (x & x - 1 != 0) + 0.3 * (path == "plain") + 0.01 * idle
        yield {"x": x, "y": y, "depth": depth, "path": path, "idle": idle, "time_ms": "" if x * depth > 600 else ms}


def test_it_finds_far_more_than_chance_would():
    table = list(tiles())
    times = sorted(row["time_ms"] for row in table if row["time_ms"])
    # The median of the best of 100 random rows is this one.
    assert times[0] / times[round(len(table) * math.log(2) / 100)] < 0.93
    assert statistics.mean(share_found(PROGRAM, table, seed, 100, noise=0.01) for seed in range(6)) > 0.98


def replay(path, text, *flags, code=0, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return pyrobench("tune", "--replay", path, "--json", *flags, code=code, env={"VK_DRIVER_FILES": "none"})


def test_a_table_is_read_as_a_spreadsheet_saves_it(tmp_path):
    text = 'x,"kind, of sorts",time_ms\r\n1,"a, b",3\r\n2, c ,2.5\r\n3,c,\r\n,,\r\n'
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert json.loads(replay(tmp_path / "t.csv", text, encoding=encoding).stdout) == {
            "best_ms": 2.5, "trials": 3, "best": {"x": "2", "kind, of sorts": "c"}}


@pytest.mark.parametrize("text, cause, code", [
    ("", "the first line", 2), ("x;time_ms\n1;2,5\n", "with commas", 2), ("x,time_ms\n", "no rows", 2),
    ("x,time_ms\n1,2,3\n", "t.csv:2: found 3 cells", 2),
    ("x,time_ms\n1,nan\n", "a number above 0", 2), ("x,time_ms\n1,2\n1,3\n", "t.csv:3: an earlier row", 2), ("x,time_ms\n1,\n", "failed", 1)])
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, cause, code):
    assert cause in replay(tmp_path / "t.csv", text, code=code).stderr


def searched(folder):
    return [row for row in rows(folder / "trials.csv") if row["phase"] == "search"]


def test_a_million_combinations_cost_only_their_trials(tmp_path):
    axes = {"GROUP": [8, 16, 32, 64, 128], **{name: list(range(22)) for name in "ABCD"}}
    scenario = scale(tmp_path, matrix=axes, exclude=[{"A": [1, 2]}],
                     **{f"workload.parameters.{name}": 0 for name in "ABCD"}, **{"workload.require": ["B <= C", "GROUP < 128 || D > 10"]})
    command, env = ("tune", scenario, "--out", tmp_path / "out"), {**STEADY, "PYROBENCH_CACHE": tmp_path / "cache"}
    printed = pyrobench(*command, "--trials", 20, env=env).stdout
    first = searched(tmp_path / "out")
    assert "Tried 20 variants. The matrix has 1171280 combinations" in printed and len(list((tmp_path / "cache").iterdir())) <= 20
    pyrobench(*command, "--trials", 30, "--resume", "--jobs", 1, env=env)
    trials = searched(tmp_path / "out")
    assert trials[:13] == first[:13] and all(row in trials for row in first) and len({row["case"] for row in trials}) == len(trials) == 30
    for settings in ({"GROUP": 32, **dict.fromkeys("ABCD", 0), **json.loads(row["settings"])} for row in trials):
        assert settings["A"] not in (1, 2) and settings["B"] <= settings["C"] and (settings["GROUP"] < 128 or settings["D"] > 10)
    assert "#define GROUP 128\n" in (tmp_path / "out/tuning.h").read_text()
    assert "seed" in pyrobench(*command, "--resume", "--seed", 2, env=env, code=2).stderr
    (tmp_path / "scale.comp").write_text(SCALE + "#if A == 7\n#error\n#endif\n")
    assert "sources" in pyrobench(*command, "--resume", env=env, code=2).stderr


def test_a_slow_variant_is_dropped_and_one_that_does_not_compile_is_recorded(tmp_path):
    source = SCALE + "#if K == 3\n#error K is not for you\n#endif\n"
    scenario = scale(tmp_path, source, matrix={"GROUP": [64, 8], "K": list(range(20))}, **{"workload.parameters.K": 0})
    pyrobench("tune", scenario, "--out", tmp_path / "out", env=STEADY)
    trials = searched(tmp_path / "out")
    assert sorted(row["case"] for row in trials if "K is not for you" in row["reason"]) == ["s/GROUP64-K3", "s/GROUP8-K3"] and len(trials) == 40
    assert {row["case"].split("-")[0] for row in trials if row["status"] == "dropped"} == {"s/GROUP8"}


def test_a_fast_and_wrong_first_variant_is_outvoted_by_slow_ones(tmp_path):
    source = SCALE.replace("a * x[i]", "(GROUP == 128 && K == 0 ? 3 : a) * x[i]")
    scenario = scale(tmp_path, source, variants=[{"name": "fast", "GROUP": 128}, *({"name": f"k{k}", "GROUP": 8, "K": k} for k in range(16))],
                     **{"workload.parameters.K": 0, "workload.expect": None})
    assert "may be the wrong one" in pyrobench("tune", scenario, "--out", tmp_path / "out", env=STEADY, code=1).stderr


def test_each_size_gets_its_winner_and_all_get_a_compromise(tmp_path):
    out = tmp_path / "out"
    assert "N4096  N4096-GROUP64" in pyrobench("tune", several_sizes(tmp_path), "--out", out, env=STEADY).stdout

    def defines(*chosen):
        command = ["cpp", "-P", *(f"-DTUNED_FOR_{name}" for name in chosen), "-include", out / "tuning.h"]
        return subprocess.run(command, input="GROUP TILES N", capture_output=True, text=True, check=True).stdout.split()

    assert [defines("N96"), defines("N4096"), defines()] == [["96", "1", "N"], ["128", "32", "N"], ["64", "TILES", "N"]]
    pyrobench("run", out / "scenario.json", "--out", tmp_path / "run", env=STEADY)
    assert [row["check"] for row in summary(tmp_path / "run").values()] == ["pass"] * 6


def test_a_compromise_need_be_no_finalist(tmp_path):
    # Each size has three groups that are faster than 32, and those are a thousand times slower at the other size.
    source = SCALE.replace("void main() {", "void main() {\n#if GROUP > 32 && (N < 1000) == (GROUP > 100)\n"
                           "  if (gl_GlobalInvocationID.x == 0xDEADBEEFu) return;\n#endif")
    scenario = several_sizes(tmp_path)
    (tmp_path / "scale.comp").write_text(source)
    edit_json(scenario, matrix={"N": [960, 4096], "GROUP": [8, 32, 64, 80, 96, 112, 120, 128]})
    assert "N4096  N4096-GROUP32" in pyrobench("tune", scenario, "--out", tmp_path / "out", env=STEADY).stdout


def test_listed_variants_of_two_sizes_give_their_winners(tmp_path):
    scenario = several_sizes(tmp_path)
    edit_json(scenario, matrix={}, variants=[{"name": f"{name}{group}", "N": size, "GROUP": group}
                                             for name, size in (("small", 96), ("large", 4096)) for group in (16, 64)])
    pyrobench("tune", scenario, "--out", tmp_path / "out", env=STEADY)
    assert "(TUNED_FOR_LARGE16)\n#define GROUP 64\n" in (tmp_path / "out/tuning.h").read_text()


def test_a_start_that_a_full_disk_cut_short_goes_on(tmp_path):
    command = ("tune", scale(tmp_path, matrix={"GROUP": [32, 64]}), "--out", tmp_path / "out")
    blocker = tmp_path / "out/.tuning.json.partial"
    (blocker / "full").mkdir(parents=True)
    pyrobench(*command, code=3)
    shutil.rmtree(blocker)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["profile.json"]
    assert "Tried 2 of 2" in pyrobench(*command, "--resume").stdout
