"""What scripts/test-drivers runs with a current lavapipe, a current glslc and naga."""

import json
import os

import numpy as np
import pytest

from support import BUILD, SOURCE, pyrobench, summary
from workloads import buffer, glsl, outputs, why_skipped

NEW = {"VK_DRIVER_FILES": str(next(BUILD.glob("drivers/lavapipe/share/vulkan/icd.d/*.json"))),
       "PATH": f"{BUILD}/drivers/shaderc/bin:{os.environ['PATH']}"}
Y = {"y": buffer("uint32", 64)}
OUT = "layout(binding = 0) writeonly buffer Y { uint y[]; };"
MATRIX = {"s.comp": glsl("""#extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    layout(constant_id = 0) const int SIDE = 8;
    layout(binding = 0) buffer Y { float y[]; };
    coopMatStore(coopmat<float, gl_ScopeSubgroup, SIDE, SIDE, gl_MatrixUseAccumulator>(2), y, 0, SIDE, gl_CooperativeMatrixLayoutRowMajor);""", 8)}


def glslc(target="1.3"):
    return ["glslc", f"--target-env=vulkan{target}", "{source}", "-o", "{output}"]


def run_new(folder, *arguments, **options):
    # Debian's validation layer is older than these extensions.
    return outputs(folder, *arguments, env=NEW, flags=(), **options)


@pytest.mark.parametrize("target", ["1.2", "1.3", "1.4"])
def test_a_cooperative_matrix_runs_or_is_skipped(tmp_path, target):
    floats = {"y": buffer("float32", 64)}
    assert set(run_new(tmp_path, MATRIX, floats, compiler=glslc(target))["y"]) == {2}
    assert "needs cooperativeMatrix," in why_skipped(tmp_path, MATRIX, floats, compiler=glslc(target), env={"PATH": NEW["PATH"]})
    reason = why_skipped(tmp_path, MATRIX, floats, compiler=glslc(target), values={"SIDE": 4}, env=NEW)
    assert "of 4x4 float32 as the sum; the device has 8x8" in reason


def test_the_cooperative_product_matches_numpy(tmp_path):
    a, b = np.random.default_rng(1).normal(size=(2, 64, 64)).astype(np.float16)
    np.savez(tmp_path / "all.npz", a=a, b=b, c=a.astype(float) @ b)
    settings = ["N=64", "SIDE=8", "SUBGROUP=8", "ROWS=2,4", "COLUMNS=2", "DOWN=1,2", "ACROSS=2", "DEPTH=32", "measure.steps=1",
                "workload.expect=" + json.dumps({"c": {"file": str(tmp_path / "all.npz")}})]
    settings += [f"workload.resources.{name}=" + json.dumps(buffer("float16", 64, 64, **{"from": str(tmp_path / "all.npz")})) for name in "ab"]
    pyrobench("run", SOURCE / "examples/cooperative_product.json", *[word for each in settings for word in ("--set", each)],
              "--rounds", 1, "--out", tmp_path / "run", env=NEW)
    assert [row["check"] for row in summary(tmp_path / "run").values()] == ["pass"] * 4


def test_large_push_constants_an_open_array_and_clustered_sums(tmp_path):
    source = glsl("#extension GL_EXT_nonuniform_qualifier : require\n#extension GL_KHR_shader_subgroup_clustered : require\n" + OUT
                  + "layout(push_constant) uniform P { uint v[40]; }; layout(binding = 1) readonly buffer X { uint w; } x[];\n"
                  "y[i] = v[i % 40] + x[nonuniformEXT(i % 2)].w + subgroupClusteredAdd(1000u, 4);")
    resources = {**Y, "a": buffer("uint32", 1, fill=100), "b": buffer("uint32", 1, fill=200)}
    got = run_new(tmp_path, {"s.comp": source}, resources, bind={"y": "y", "x": ["a", "b"]}, values={"v": list(range(40))})["y"]
    assert list(got) == [i % 40 + 100 * (1 + i % 2) + 4000 for i in range(64)]


def test_wgsl_runs_through_naga(tmp_path):
    source = """@group(0) @binding(0) var<storage, read_write> y: array<u32>;
        @group(0) @binding(1) var<storage, read_write> z: array<u32>;
        @compute @workgroup_size(64) fn other(@builtin(global_invocation_id) id: vec3u) { z[id.x] = 1; }
        @compute @workgroup_size(64) fn count(@builtin(global_invocation_id) id: vec3u) { y[id.x] = id.x; }"""
    script = """const [fs, [, naga, source, output]] = [require('fs'), process.argv];
        import(naga).then(({translate}) => fs.writeFileSync(output,
            translate({from: 'wgsl', to: 'spirv', source: fs.readFileSync(source, 'utf8')})))"""
    command = ["node", "-e", script, str(BUILD / "drivers/naga/node_modules/naga-wasm/dist/node.js"), "{source}", "{output}"]
    assert list(run_new(tmp_path, {"s.wgsl": source}, Y, entry="count", compiler=command, bind={"0": "y", "1": "y"})["y"]) == list(range(64))
