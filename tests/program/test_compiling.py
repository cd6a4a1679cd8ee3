"""The user's own compile line, and the user's own compiler."""

import json
import os

import numpy as np
import pytest

from support import edit, header, pyrobench, rows, summary
from workloads import buffer, glsl, outputs, refusal, why_skipped, workload_file

Y = {"y": buffer("uint32", 64)}
OUT = "layout(binding = 0) writeonly buffer Y { uint y[]; };"
GLSLC = ["glslc", "--target-env=vulkan1.2", "{defines}", "{includes}", "{source}", "-o", "{output}"]


def test_includes_defines_and_a_preamble(tmp_path):
    source = """#[versions]
        lite = "#define LITE";
        #[compute]
        #version 450
        #VERSION_DEFINES
        #include "k.h"
        #include <Lib/Once.glsl>
        #include "lib/once.glsl"
        layout(local_size_x = 1) in;
        """ + OUT + """
        void main() {
          uint N = 3;
          PUT(0, K) PUT(1, twice(4)) PUT(2, BIG) PUT(3, TILE) PUT(4, N) PUT(5, FIRST) PUT(6, once()) PUT(7, __LINE__) PUT(8, CAST(2.5))
        #ifdef FAST
          PUT(0, 0)
        #endif
        }"""
    files = {"src/s.glsl": source, "inc/k.h": "#define K 7", "inc/lib/once.glsl": "#pragma once\nuint once() { return 9; }",
             "first.h": "#define FIRST 5"}
    defines = {"twice(x)": "(2 * x)", "BIG": "uint(7.0)", "TILE": "{N / 4}", "N": None, "FAST": "{FAST ? 1 : null}", "PUT(at, v)": "{{ y[at] = v; }}"}
    workload = {"parameters": {"N": 64, "FAST": False, "TYPE": "uint"}, "include": ["inc"], "defines": {"BIG": 1, "CAST": "{TYPE}"},
                "preamble": "first.h"}
    got = outputs(tmp_path, files, Y, workload, threads=1, defines=defines)["y"]
    assert list(got[:9]) == [7, 8, 7, 16, 3, 5, 9, 13, 2]
    # The run's own copies are enough to go on with.
    for name in files:
        (tmp_path / name).unlink()
    pyrobench("run", "--resume", "--rounds", 2, "--out", tmp_path / "run")


def test_files_as_users_have_them(tmp_path):
    # The second byte of the comment's last letter is that of a backslash.
    source = '#include "UnityCG.cginc"\n#include "Assets/lib.hlsl"\n[numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {\n' \
             'y[i] = 1; // 可能\ny[i] = (fixed)UNITY_PI;\n}'
    files = {"Assets/deep/s.comp": source.encode("shift_jis"), "Assets/lib.hlsl": "RWStructuredBuffer<uint> y;"}
    assert set(outputs(tmp_path, files, Y, language="hlsl")["y"]) == {3}


def test_a_shader_for_opengl_has_loose_uniforms_and_bindings_for_each_kind(tmp_path):
    source = glsl(OUT + "layout(binding = 0, r32ui) uniform uimage2D t; uniform uint gain;\ny[i] = gain * imageLoad(t, ivec2(0)).x;")
    assert set(outputs(tmp_path, {"s.comp": source}, {**Y, "t": {"image": "r32ui", "shape": [1, 1], "fill": 3}}, values={"gain": 2})["y"]) == {6}


CONSTANTS = {"s.comp": """#version 450
    layout(constant_id = 0) const uint BLOCK = 32;
    layout(constant_id = 1) const uint K = 1;
    layout(constant_id = 2) const uint UNUSED = 1;
    const uint stride = K;
    const uint twice = 2 * K;
    #define MACRO 1
    #if 0
    layout(constant_id = 3) const uint OTHER = 1;
    #endif
    layout(local_size_x_id = 0) in;
    """ + OUT + """
    void main() { uint local = gl_GlobalInvocationID.x; y[local] = BLOCK * 1000 + gl_WorkGroupSize.x + 100 * stride + 0 * twice; } // remark"""}


def test_a_constant_is_set_by_its_id_or_any_of_its_names(tmp_path):
    ways = [{"BLOCK": 16, "K": 5, "UNUSED": 0, "OTHER": 0}, {"local_size_x": 16, "stride": 5, "2": 0, "3": 0}, {"0": 16, "1": 5, "BLOCK": 16}]
    variants = [{"name": f"v{i}" if i else "default", "workload.dispatches.0.values": way} for i, way in enumerate(ways)]
    assert set(outputs(tmp_path, CONSTANTS, Y, scenario={"variants": variants})["y"]) == {16516}
    assert {row["check"] for row in summary(tmp_path / "run").values()} == {"pass"}
    assert "another value" in refusal(tmp_path, CONSTANTS, Y, values={"BLOCK": 16, "local_size_x": 8})


def test_a_constant_that_the_code_never_reads_still_sets_the_group_whose_id_it_shares(tmp_path):
    source = {"s.comp": CONSTANTS["s.comp"].replace("BLOCK * 1000 + ", "")}
    assert set(outputs(tmp_path, source, Y, values={"BLOCK": 16})["y"]) == {116}


@pytest.mark.parametrize("key", ["local", "twice", "MACRO", "remark", "y", "4"])
def test_a_key_that_names_nothing_is_refused(tmp_path, key):
    assert f'has no "{key}"' in refusal(tmp_path, CONSTANTS, Y, values={key: 1})


def test_warnings_reach_the_user_from_the_cache_too(tmp_path):
    path = workload_file(tmp_path, {"s.comp": glsl("#extension GL_made_up : warn\n" + OUT + "\ny[i] = i;")}, Y)
    for _ in range(2):
        assert f"{tmp_path}/s.comp:2: warning:" in pyrobench("run", path, "--dry-run").stderr


def test_what_the_device_lacks_skips_the_case(tmp_path):
    clustered = glsl("#extension GL_KHR_shader_subgroup_clustered : require\n" + OUT + "\ny[i] = subgroupClusteredAdd(1u, 4);")
    lacking = json.loads(pyrobench("devices", "--json").stdout)
    if "CLUSTERED" in json.dumps(lacking):
        assert "VK_SUBGROUP_FEATURE_CLUSTERED_BIT" in why_skipped(tmp_path, {"s.comp": clustered}, Y)
    else:
        assert set(outputs(tmp_path, {"s.comp": clustered}, Y)["y"]) == {4}
    wide = glsl(OUT + "layout(push_constant) uniform P { uint v[40]; };\ny[i] = v[i % 40];")
    assert "maxPushConstantsSize is 128" in why_skipped(tmp_path, {"s.comp": wide}, Y, values={"v": [1] * 40}, flags=["--minimal-limits"])


def test_glsl_can_be_robust_too(tmp_path):
    source = glsl(OUT + "layout(binding = 1) readonly buffer X { uint x[]; };\ny[i] = 1 + x[i];")
    bind = {"y": "y", "x": {"resource": "x", "size": 12}}
    got = outputs(tmp_path, {"s.comp": source}, {**Y, "x": buffer("uint32", 64, fill=2)}, robust=True, bind=bind)
    assert list(got["y"][:5]) == [3, 3, 3, 1, 1]


@pytest.fixture
def own(tmp_path):
    """A scenario whose compiler is a script that makes SPIR-V 1.6."""
    script = '#!/bin/sh\nif [ "$1" = --version ]; then echo "Own 1.0"; exit; fi\nexec glslc --target-env=vulkan1.3 "$@"\n'
    source = glsl('#extension GL_made_up : warn\n#include "k.h"\n' + OUT + "\ny[i] = K * GAIN;")
    files = {"s.comp": source, "late/k.h": "#define K 7", "early/other.h": "", "cc": script}
    workload = {"parameters": {"GAIN": 2}, "compiler": ["./cc", *GLSLC[2:]], "include": ["early", "late"]}
    path = workload_file(tmp_path, files, Y, workload, {"variants": [{"name": "default"}, {"name": "twin"}]})
    os.chmod(tmp_path / "cc", 0o755)
    return path


def test_an_own_compiler_runs_again_only_if_something_that_it_read_has_changed(own, tmp_path):
    def result(name):
        error = pyrobench("run", own, "--out", tmp_path / name, "--validate", env={"PYROBENCH_CACHE": str(tmp_path / "cache")}).stderr
        assert "GL_made_up" in error
        return int(np.load(tmp_path / name / "fields/default/y.npy")[0]), [path.stat().st_mtime_ns for path in (tmp_path / "cache").iterdir()]

    value, written = result("first")
    assert value == 14 and header(tmp_path / "first")["compilers"] == ["cc: Own 1.0"]
    assert result("again") == (14, written)
    edit(tmp_path / "late/k.h", "7", "8")
    assert result("edited")[0] == 16
    (tmp_path / "early/k.h").write_text("#define K 9")
    edit(tmp_path / "cc", "1.0", "2.0")
    assert result("hidden")[0] == 18
    comparison = pyrobench("compare", tmp_path / "first", tmp_path / "hidden", code=1)
    assert "Own 1.0 -> cc: Own 2.0" in comparison.stdout + comparison.stderr
    (tmp_path / "early/k.h").unlink()
    assert result("shown")[0] == 16
    # A run goes on with what it kept, and runs no command.
    (tmp_path / "cc").unlink()
    pyrobench("run", "--resume", "--rounds", 2, "--out", tmp_path / "first")


def test_an_own_compilers_result_is_not_stale_after_a_new_file_or_a_save_meanwhile(tmp_path):
    def result():
        script = 'cat parts/* > "$0.comp" && glslc "$0.comp" -o "$0" && if [ -f saved ]; then cat saved > parts/a; fi'
        files = {"parts/z": "layout(binding = 0) buffer Y { uint y[]; };\nvoid main() { y[0] = K; }\n"} if not (tmp_path / "parts/z").exists() else {}
        path = workload_file(tmp_path, {"s.comp": "", **files}, Y, compiler=["sh", "-c", script, "{output}"], threads=1)
        pyrobench("run", path, "--out", tmp_path / "run", "--force")
        return np.load(tmp_path / "run/fields/default/y.npy")[0]

    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a").write_text("#version 450\n#define K 4\n")
    assert result() == 4
    (tmp_path / "parts/b").write_text("#undef K\n#define K 5\n")
    assert result() == 5
    (tmp_path / "parts/b").unlink()
    (tmp_path / "saved").write_text("#version 450\n#define K 6\n")
    assert (result(), result()) == (4, 6)


def test_a_tuned_scenario_still_finds_its_compiler(own, tmp_path):
    pyrobench("tune", own, "--out", tmp_path / "tuned/deep")
    pyrobench("run", tmp_path / "tuned/deep/scenario.json", "--dry-run")


@pytest.mark.parametrize("name, options, message", [
    ("s.comp", {"compiler": ["no-such-compiler", "{output}"]}, "no-such-compiler was not found"),
    ("s.comp", {"compiler": ["true", "{output}"]}, "wrote nothing to {output}"),
    ("s.comp", {"compiler": ["cp", "{source}", "{output}"]}, "not a SPIR-V file"),
    ("s.comp", {"compiler": GLSLC, "defines": {"y": "1 +"}}, "s.comp:2: error"),
    ("s.comp", {"compiler": ["glslc", "{source}"]}, "compiler: it needs {output}"),
    ("s.comp", {"compiler": ["glslc", "{output}"], "defines": {"A": 1}}, "needs {defines}"),
    ("s.comp", {"defines": {"A B": 1}}, "defines.A B: a define needs a name"),
    ("s.comp", {"defines": {"A": "{M}"}}, "defines.A: in \"M\", M is no parameter"),
    ("s.comp", {"defines": {"A": "{ y[0] = 1; }"}}, "write {{ and }}"),
    ("s.comp", {"preamble": "gone.h"}, "gone.h"),
    ("s.wgsl", {}, "needs a `compiler`"),
    ("s.frag", {}, "draws, which are not supported"),
])
def test_a_bad_compile_line_is_refused(tmp_path, name, options, message):
    assert message in refusal(tmp_path, {name: glsl(OUT + "\ny[i] = i;")}, Y, **options)


def test_ray_queries_are_refused_by_name(tmp_path):
    source = glsl("#extension GL_EXT_ray_query : require\n" + OUT + "\nrayQueryEXT q; y[i] = uint(rayQueryProceedEXT(q));")
    assert "uses ray queries" in refusal(tmp_path, {"s.comp": source}, Y)


def test_two_files_with_one_entry_are_two_passes(tmp_path):
    source = "#pragma kernel CSMain\nRWStructuredBuffer<uint> y;\n[numthreads(64, 1, 1)] void CSMain(uint i : SV_GroupIndex) { y[i] += 1; }"
    dispatches = [{"source": name, "entry": "CSMain", "threads": 64, "bind": {"y": "y"}} for name in ("a.compute", "b.compute")]
    outputs(tmp_path, {"a.compute": source, "b.compute": source}, Y, {"dispatches": dispatches})
    assert [row["pass"] for row in rows(tmp_path / "run/passes.csv")] == ["a.CSMain", "b.CSMain"]


def starter(folder, name, source, *flags):
    (folder / name).write_text(source)
    result = pyrobench("scenario", "--from", name, *flags, cwd=folder)
    return json.loads(result.stdout)["workload"], result.stderr


def test_the_starter_finds_the_entries_and_says_which_output_is_constant(tmp_path):
    source = """RWStructuredBuffer<uint> y, z;
        uint total;
        [numthreads(64, 1, 1)] void Fill(uint3 id : SV_DispatchThreadID) { if (id.x < total) y[id.x] = id.x; }
        [numthreads(64, 1, 1)]
        void Flat(uint3 id : SV_DispatchThreadID) { z[id.x] = FLAT; }"""
    workload, error = starter(tmp_path, "s.txt", source, "--language", "hlsl", "--define", "FLAT=3")
    assert [each["entry"] for each in workload["dispatches"]] == ["Fill", "Flat"] and workload["dispatches"][0]["values"] == {"total": "ELEMENTS"}
    assert "z is 3 throughout" in error and "y is" not in error


def test_the_starters_sizes_agree(tmp_path):
    table = glsl("layout(constant_id = 0) const uint ROWS = 1; layout(constant_id = 1) const float GAIN = 2.5;" + OUT
                 + "layout(push_constant) uniform P { uint ncols, offset; };\nif (i < ROWS * ncols) y[offset + i] = uint(GAIN * i);")
    workload, error = starter(tmp_path, "table.comp", table)
    assert workload["dispatches"][0]["values"] == {"ncols": "PIXELS", "offset": 0, "ROWS": "PIXELS", "GAIN": 2.5} and "trial" not in error
    assert (workload["dispatches"][0]["threads"], workload["resources"]["Y"]["shape"]) == (["PIXELS * PIXELS"], ["PIXELS", "PIXELS"])
    pairs = glsl(OUT + "layout(push_constant) uniform P { uint nbodies; };\nuint s = 0; for (uint j = 0; j < nbodies; ++j) s += i ^ j; y[i] = s;")
    workload, _ = starter(tmp_path, "pairs.comp", pairs)
    assert workload["dispatches"][0]["values"] == {"nbodies": "ELEMENTS"} and workload["parameters"] == {"ELEMENTS": 16384}


def test_a_starter_whose_guess_crashes_becomes_robust(tmp_path):
    workload, error = starter(tmp_path, "far.comp", glsl(OUT + "\ny[i * 1000003u % 1000000000u] = i;"))
    assert workload.get("robust", False) == ("crashes" in error) and "failed" not in error
