import json
import statistics
import subprocess

import jsonschema
import numpy as np
import pytest
from PIL import Image

from support import (BLAST, BUILD, SOURCE, frames, journal, pyrobench, relative_residual, rows, run, scenario_file,
                     summary)

VARIANTS = [{"name": "baseline"}, {"name": "half", "precision": "fp16", "fusion": "fused", "shadow": "half"},
            {"name": "sor", "solver": "sor", "solver_impl": "textbook", "tolerance": 0.01}]
MEMBERS = {"grids": [[22, 20, 18]], "base": {}, "variants": VARIANTS, "measure": {"start_step": 3, "steps": 3, "rounds": 2},
           "capture": {"steps": [0, 5], "size": [48, 32], "fields": True}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return run(tmp_path_factory.mktemp("run"), **MEMBERS)


def test_columns_keep_their_names_and_order(folder):
    def heading(name):
        return (folder / name).read_text().splitlines()[0]

    assert heading("summary.csv").startswith(
        "case,scenario,variant,grid,precision,rounding,shadow,fusion,advection,solver,solver_impl,sweeps,omega,cycles,"
        "pre_smooth,post_smooth,smoother_omega,tolerance,max_iterations,warm_start,status,reason,frame_ms,frame_ms_low,"
        "frame_ms_high,simulate_ms,pressure_ms,shadow_ms,render_ms,speedup,memory_mib,iterations_used,stop,residual,"
        "projection_error,divergence,field_error,psnr,ssim,reference_error")
    assert heading("passes.csv").startswith("case,stage,pass,ms,bytes,gb_per_s,percent_of_copy")
    assert heading("totals.csv").startswith("case,step,soot,heat,kinetic_energy,peak_speed")
    assert heading("samples.csv").startswith("case,round,step,frame_ms")


def test_times_follow_from_the_samples(folder):
    cases = summary(folder)
    samples = [row for row in rows(folder / "samples.csv") if row["case"] == "t/half/22x20x18"]
    assert [(row["round"], row["step"]) for row in samples] == [(r, s) for r in "12" for s in "456"]
    medians = [statistics.median(float(row["frame_ms"]) for row in samples if row["round"] == r) for r in "12"]
    half = float(cases["half"]["frame_ms"])
    assert half == pytest.approx(statistics.geometric_mean(medians))
    assert float(cases["half"]["frame_ms_low"]) <= half <= float(cases["half"]["frame_ms_high"])
    assert float(cases["half"]["speedup"]) == pytest.approx(float(cases["baseline"]["frame_ms"]) / half)
    exported = json.loads((folder / "benchmark.json").read_text())
    assert exported["context"]["caches"] == []
    assert exported["benchmarks"][1]["real_time"] == pytest.approx(half * 1000)


def test_the_host_and_the_checks_of_a_tolerance_are_timed_apart(folder):
    for row in rows(folder / "samples.csv"):
        assert float(row["wall_ms"]) > float(row["frame_ms"]) and (row["iterations"] == "1") == ("/sor/" not in row["case"])
    assert float(summary(folder)["sor"]["wall_ms"]) > float(summary(folder)["sor"]["frame_ms"])
    passes = {row["pass"]: row for row in rows(folder / "passes.csv") if row["case"] == "t/sor/22x20x18"}
    assert (passes["smooth"]["stage"], passes["check_residual"]["stage"]) == ("pressure", "simulate")
    assert all(float(row["ms_low"]) <= float(row["ms"]) <= float(row["ms_high"]) for row in passes.values())


def test_every_residual_can_be_recomputed(folder):
    def recomputed(arrays):
        return relative_residual(np.load(arrays / "rhs.npy"), np.load(arrays / "pressure.npy"))

    for variant, row in summary(folder).items():
        assert float(row["residual"]) == pytest.approx(recomputed(folder / f"solves/{variant}_22x20x18"), rel=1e-4)
    for row in rows(folder / "totals.csv")[1::2]:
        arrays = folder / f"fields/{row['case'].split('/')[1]}_22x20x18_0005"
        assert float(row["residual"]) == pytest.approx(recomputed(arrays), rel=1e-4)
        assert float(row["soot"]) == pytest.approx(np.load(arrays / "density.npy").sum() * (8 / 22) ** 3, rel=1e-4)
    assert summary(folder)["sor"]["stop"] == "converged"


def test_projection_error_is_that_of_the_gradient(folder, tmp_path):
    arrays = folder / "solves/half_22x20x18"
    pyrobench("solve", arrays / "rhs.npy", "--out", tmp_path / "p.npy", "--set", "cycles=10")
    exact = np.load(tmp_path / "p.npy").astype(float)

    def gradient_norm(p):
        padded = np.pad(p, 1, "edge")
        for face in (np.s_[0], np.s_[-1], np.s_[:, -1], np.s_[:, :, 0], np.s_[:, :, -1]):
            padded[face] *= -1
        return np.linalg.norm([each[1:-1, 1:-1, 1:-1] for each in np.gradient(padded)])

    expected = gradient_norm(np.load(arrays / "pressure.npy") - exact) / gradient_norm(exact)
    assert float(summary(folder)["half"]["projection_error"]) == pytest.approx(expected, rel=1e-3)


def test_fields_and_frames_have_their_shapes(folder):
    arrays = folder / "fields/half_22x20x18_0005"
    shapes = {path.stem: np.load(path).shape for path in arrays.iterdir()}
    scalars = ("fuel", "oxygen", "temperature", "density", "rhs", "pressure", "solid")
    assert shapes == {**dict.fromkeys(scalars, (18, 20, 22)), "velocity": (18, 20, 22, 3), "radiance": (32, 48, 3)}
    before, after = (np.array(Image.open(folder / f"frames/half_22x20x18_000{step}.png")) for step in (0, 5))
    assert before.max() < 128 and after[16:].min(axis=2).max() > 200, "a white-hot core in the lower half"


def test_the_trace_nests_levels_in_passes_in_stages(folder):
    events = [event for event in json.loads((folder / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    chain = [next(event for event in events if event["name"] == name)
             for name in ("frame 4", "simulate", "pressure", "coarse_levels", "level 1")]
    for outer, inner in zip(chain, chain[1:]):
        assert outer["ts"] <= inner["ts"] and inner["ts"] + inner["dur"] <= outer["ts"] + outer["dur"] + 1e-6


def test_shards_merge_into_the_same_run(folder, tmp_path):
    shards = [run(tmp_path / str(i), "--shard", f"{i}/3", **MEMBERS) for i in (1, 2, 3)]
    merged = tmp_path / "merged"
    assert "shard 2/3 is missing" in pyrobench("merge", shards[0], shards[2], "--out", merged, code=2).stderr
    assert "given twice" in pyrobench("merge", *shards, shards[0], "--out", merged, code=2).stderr
    assert not merged.exists()
    pyrobench("merge", *shards, "--out", merged)
    assert frames(merged) == frames(folder)
    assert [entry for entry in journal(merged) if "capture" in entry] == [e for e in journal(folder) if "capture" in e]
    assert (merged / "fields/sor_22x20x18_0005/velocity.npy").read_bytes() == (
        folder / "fields/sor_22x20x18_0005/velocity.npy").read_bytes()

    assert "differs" not in pyrobench("merge", merged, folder, "--out", tmp_path / "more").stderr
    assert {row["rounds"] for row in summary(tmp_path / "more").values()} == {"4"}
    assert "given twice" in pyrobench("merge", merged, shards[1], "--out", tmp_path / "again", code=2).stderr
    record = merged / "journal.jsonl"
    record.write_text(record.read_text().replace('"frame_hash":"', '"frame_hash":"0'))
    assert "does not repeat its results" in pyrobench("merge", merged, folder, "--out", tmp_path / "odd").stderr


def test_every_setting_is_clean_under_validation(tmp_path):
    obstacle = {"center": [4, 4, 4], "radius": 1, "velocity": [1, 0, 0]}
    variants = [{"name": f"{solver}-{impl}", "solver": solver, "solver_impl": impl, "sweeps": 2,
                 "precision": ("fp32", "fp16", "hybrid")[i % 3], "fusion": ("split", "fused")[i // 2 % 2],
                 "shadow": ("full", "half")[i % 2], "advection": ("maccormack", "semi_lagrangian")[i % 4 == 3]}
                for i, (solver, impl) in enumerate((solver, impl) for solver in ("vcycle", "jacobi", "rbgs", "sor", "mgpcg")
                                                   for impl in ("tuned", "textbook"))]
    variants.append({"name": "rest", "precision": "fp16", "rounding": "native", "warm_start": False, "tolerance": 0.1,
                     "scene": {"walls": "all", "obstacles": [obstacle]}})
    folder = run(tmp_path, "--validate", grids=[18], base={}, variants=variants, capture={"steps": [3], "size": [48, 32], "look": False})
    assert {(row["status"], row["check"]) for row in summary(folder).values()} == {("ok", "pass")}


def test_skips_and_divergence_are_findings(tmp_path):
    variants = [{"name": "fine"}, {"name": "huge", "grids": [2048]},
                {"name": "hot", "precision": "fp16", "scene": {"combustion": {"heat": 1e6}}}]
    cases = summary(run(tmp_path, variants=variants))
    assert [cases[name]["status"] for name in ("fine", "huge", "hot")] == ["ok", "skipped", "diverged"]
    assert "memory heap" in cases["huge"]["reason"]
    assert cases["huge"]["frame_ms"] == cases["hot"]["speedup"] == ""
    run(tmp_path / "none", grids=[2048], code=3)


def test_the_common_state_is_fp16_where_fp32_does_not_fit(tmp_path):
    cases = summary(run(tmp_path, "--memory-limit", 8, grids=[40], base={}, matrix={"precision": ["fp32", "fp16"]},
                        capture={"steps": [], "size": [48, 32]}, scene={"emitters": [BLAST]}))
    assert cases["fp32"]["status"] == "skipped"
    assert cases["fp16"]["status"] == "ok" and "FP16" in cases["fp16"]["reason"]
    assert cases["fp16"]["field_error"] == "" and float(cases["fp16"]["residual"]) > 0


def test_names_stay_text_and_inside_the_folder(tmp_path):
    names = ["../../up", "=1+1", "爆発", 'a,"b"', "a/b", "a:b"]
    folder = run(tmp_path, grids=[4], variants=[{"name": name} for name in names])
    assert list(summary(folder)) == ["../../up", "'=1+1", *names[2:]]
    assert len(frames(folder)) == len(names)
    assert {path.name for path in tmp_path.iterdir()} == {"run", "scenario.json"}


@pytest.mark.parametrize("arguments, cause", [
    (["quik"], 'did you mean "quick"'), (["quick", "--grid", "3"], "from 4 to 2048"),
    (["quick", "--set", "omega=2"], "omega"), (["quick", "--set", "sweeps"], "KEY=VALUE"),
    (["quick", "--filter", "("], "regular expression"), (["quick", "--filter", "nothing"], "no case matches"),
    (["quick", "--shard", "0/2"], "I from 1"), (["quick", "--rounds", "0"], "--rounds"),
    (["quick", "--shaders", "nowhere"], "nowhere"), (["quick", "--profile", "nowhere"], "nowhere"),
    (["quick", "--wrong"], "--wrong")])
def test_bad_input_names_its_cause_and_writes_nothing(tmp_path, arguments, cause):
    assert cause in pyrobench("run", *arguments, code=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_no_driver_names_the_cure(tmp_path):
    missing = dict.fromkeys(("VK_DRIVER_FILES", "VK_ICD_FILENAMES"), str(tmp_path / "none.json"))
    for command in ("run", "devices"):
        assert "mesa-vulkan-drivers" in pyrobench(command, code=3, env=missing, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_software_device_says_so(tmp_path):
    plan = pyrobench("run", "--device", "llvmpipe", "--dry-run", cwd=tmp_path)
    assert "`quick`" in plan.stderr and "quick/baseline/" in plan.stdout and not list(tmp_path.iterdir())
    pyrobench("run", "--device", "llvmpipe", "--require-gpu", code=3, cwd=tmp_path)
    assert "not GPU timings" in pyrobench("run", scenario_file(tmp_path), "--device", "llvmpipe", cwd=tmp_path).stdout
    assert len(list(tmp_path.glob("results/t-*/summary.csv"))) == 1


def test_the_schema_agrees_with_the_reader():
    schema = json.loads(pyrobench("scenario", "--schema").stdout)
    for path in set(SOURCE.glob("scenarios/*.json")) - {SOURCE / "scenarios/scenario.schema.json"}:
        jsonschema.validate(json.loads(path.read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"name": "x", "grids": [8], "base": {"omega": 2}}, schema)


@pytest.mark.parametrize("busy_readings, retries, flagged", [(1, 1, 0), (1000, 2, 1)])
def test_a_disturbed_round_is_retried_a_bounded_number_of_times(tmp_path, busy_readings, retries, flagged):
    fake = {"LD_LIBRARY_PATH": str(BUILD / "fake_nvml"), "FAKE_NVML_BUSY_READINGS": str(busy_readings)}
    kept = journal(run(tmp_path, env=fake))[-1]["round"]
    assert retries <= kept["retries"] <= 2
    assert [kept["telemetry"][key] for key in ("other_processes", "clock_mhz", "power_w")] == [flagged, 1500, 250.5]


@pytest.mark.parametrize("clock, drop, throttling", [("SHADER", 15, []), ("SHADER", 45, ["clock fell"]), ("MEMORY", 500, ["clock fell"])])
def test_a_clock_that_falls_without_a_reason_disturbs_the_round(tmp_path, clock, drop, throttling):
    fake = {"LD_LIBRARY_PATH": str(BUILD / "fake_nvml"), f"FAKE_NVML_{clock}_DROP": str(drop)}
    kept = journal(run(tmp_path, env=fake))[-1]["round"]
    assert kept["telemetry"]["throttling"] == throttling
    assert kept["retries"] == 2 or not throttling


def test_the_installed_program_runs_outside_the_checkout(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True, capture_output=True)
    listing = subprocess.run([tmp_path / "bin/pyrobench", "scenario"], capture_output=True, text=True, cwd=tmp_path)
    assert "article" in listing.stdout
    assert (tmp_path / "share/pyrobench/scenarios/scenario.schema.json").exists()
    night = [tmp_path / "bin/pyrobench", "nightly", "--accept", "store", "night", scenario_file(tmp_path, grids=[4]), "--max-rounds", "2"]
    subprocess.run(night, check=True, capture_output=True, cwd=tmp_path)
    assert len(list(tmp_path.glob("store/baseline/*"))) == 1


def test_a_claim_on_an_unknown_variant_gets_a_warning(tmp_path):
    claims = [{"text": "t", "metric": "frame_ms", "of": "basline", "at_least": 1}]
    scenario = scenario_file(tmp_path, variants=[{"name": "baseline"}], claims=claims)
    for command in (("scenario", scenario), ("run", scenario, "--dry-run")):
        assert "name basline, but the variants are baseline" in pyrobench(*command).stderr
    assert "warning" not in pyrobench("run", "article", "--dry-run").stderr


def test_an_obstacle_thinner_than_a_cell_gets_a_warning(tmp_path):
    scenario = scenario_file(tmp_path, scene={"obstacles": [{"shape": "box", "center": [4, 4, 4], "size": [4, 0.25, 4]}]})
    assert "obstacles[0] is thinner than a cell in t/default/12x12x12" in pyrobench("run", scenario, "--dry-run").stderr
    assert "thinner" not in pyrobench("run", scenario, "--dry-run", "--grid", 32).stderr


def test_a_blast_that_outruns_its_steps_gets_a_warning(tmp_path):
    result = pyrobench("run", scenario_file(tmp_path), "--set", "scene.combustion.expansion=300", "--out", tmp_path / "run")
    assert "the CFL number reaches" in result.stderr and "the CFL number" in (tmp_path / "run/report.html").read_text()
