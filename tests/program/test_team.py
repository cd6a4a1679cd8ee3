"""A team's CI on a real git repository: suites, one store, pull requests and bisection."""

import csv
import io
import json
import shutil

import numpy as np
import pytest

from repositories import SHADER, SLOWDOWN, SYNTAX_ERROR, WRONG_OUTPUT, Repository, scenario, state_of, verdicts
from support import BUILD, header, pyrobench, rows

ALL_UNCHANGED = dict.fromkeys(["blur/wide", "blur/narrow", "scan/wide", "sort/wide"], "unchanged")
OTHER_GPU = {"FAKE_VULKAN_VENDOR": "0x1234", "FAKE_VULKAN_SLOWDOWN": "2"}


@pytest.fixture
def small(tmp_path):
    return Repository(tmp_path / "the studio's", ["scan"])


def table(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def bisect(repository, *arguments, code=0):
    return json.loads(repository.pyrobench("bisect", *arguments, "--json", code=code).stdout)


def test_a_studio_goes_through_every_job(tmp_path):
    studio, store, tonight, pull = Repository(tmp_path / "studio"), tmp_path / "store", tmp_path / "tonight", tmp_path / "pull"

    def job(env=None):
        return {"GITHUB_SHA": studio.git("rev-parse", "HEAD"), "GITHUB_REF_NAME": studio.git("branch", "--show-current"), **(env or {})}

    def night(*flags, code=0, env=None, suite=studio.suite):
        printed = studio.pyrobench("nightly", store, tonight, *suite, *flags, code=code, env=job(env))
        return verdicts(tonight / "gate") if (tonight / "gate/compare.json").exists() else printed.stderr

    def baseline():
        return state_of(store / "baseline")

    # A suite is one run. Each shader has only its own variants to be checked and ranked against.
    studio.pyrobench("run", *studio.suite, "--out", tmp_path / "run", env=job())
    assert [(row["case"], row["check"], row["speedup"][:3]) for row in rows(tmp_path / "run/summary.csv")] == [
        ("blur/wide", "pass", "1"), ("blur/narrow", "pass", "0.5"), ("scan/wide", "unchecked", ""), ("sort/wide", "unchecked", "")]
    assert header(tmp_path / "run/scan")["labels"] == {"commit": studio.first, "branch": "main"}

    # Two models of GPU share the store.
    night("--accept")
    assert "--accept on this one" in night(code=2, env=OTHER_GPU)
    night("--accept", env=OTHER_GPU, suite=studio.suite[1:2])
    assert night() == ALL_UNCHANGED and len(list(store.glob("baseline/*"))) == 7

    # A pull request has a planted slowdown and a planted wrong output, and main has moved on since.
    studio.git("switch", "--create", "feature")
    accepted = baseline()
    assert night() == ALL_UNCHANGED and baseline() == accepted, "only the branch that was accepted adds to its baseline"
    studio.edit("scan", *SLOWDOWN)
    studio.commit("Tidy the scan")
    studio.git("switch", "main")
    studio.edit("blur", *SLOWDOWN)
    slowed = studio.commit("Tidy the blur")
    studio.git("switch", "feature")
    studio.edit("sort", *WRONG_OUTPUT)
    stored = state_of(store)
    printed = studio.pyrobench("ab", "--base", "main", *studio.suite, "--out", pull, code=1)
    assert verdicts(pull) == {**ALL_UNCHANGED, "scan/wide": "regressed", "sort/wide": "regressed"} and state_of(store) == stored
    comment = (pull / "comment.md").read_text()
    assert "scan/wide: frame +3.0%" in comment and "sort/wide: its output y changed" in comment and "blur" not in comment
    assert studio.first[:10] in comment and len(comment.splitlines()) < 10 and "uncommitted changes" in printed.stderr
    studio.git("switch", "--discard-changes", "main")

    # On main, some commits do not compile, and a later one is wrong.
    studio.edit("sort", *SYNTAX_ERROR)
    broken = {studio.commit("Break the sort"), *(studio.commit(f"Write page {number}") for number in range(3))}
    studio.edit("sort", *SYNTAX_ERROR[::-1])
    studio.commit("Mend the sort")
    studio.edit("sort", *WRONG_OUTPUT)
    wrong = studio.commit("Speed up the sort")
    studio.commit("Write the last page")
    assert night(code=1) == {**dict.fromkeys(ALL_UNCHANGED, "regressed"), "scan/wide": "unchanged"}
    found = bisect(studio, studio.first, "HEAD", *studio.suite)
    assert found["commit"] == slowed and "blur/wide: frame +3.0%" in found["reason"] and "sort" not in found["reason"]
    assert found["unexplained"] == ["sort/wide"]
    found = bisect(studio, slowed, "HEAD", *studio.suite)
    assert found["commit"] == wrong and "sort/wide: its output y changed" in found["reason"]
    assert {step["verdict"] for step in found["steps"] if step["commit"] in broken} == {"skipped"}

    # Accepting one case leaves the others gated.
    night("--accept", "--filter", "blur/wide")
    assert night(code=1) == {**ALL_UNCHANGED, "blur/narrow": "regressed", "sort/wide": "regressed"}

    # Cases come and go.
    studio.edit("sort", *WRONG_OUTPUT[::-1])
    studio.write("bench/blur.json", scenario("blur", ["wide", "tiny"]))
    studio.write("bench/scan.json", scenario("scan", ["plain"]))
    studio.commit("Rearrange the cases")
    now = dict.fromkeys(["blur/wide", "blur/tiny", "scan/plain", "sort/wide"], "unchanged")
    assert night("--rename", "scan/wide=scan/plain", "--drop", "narrow") == {**now, "blur/tiny": "new"}
    studio.write("shaders/blur.comp", SHADER.replace("void main() {", "void main() {\n  if (gl_GlobalInvocationID.x == 0xDEADBEEFu) return;"))
    assert night(code=1) == {**now, "blur/wide": "regressed", "blur/tiny": "regressed"}

    # The history keeps the models and the branches apart, and follows the renamed case.
    nights = sorted(store.glob("nights/*"))
    history = table(pyrobench("history", *nights, "--csv"))
    assert [row["branch"] for row in history if row["case"] == "scan/plain"] == ["main"] * 6
    assert not [row for row in history if row["case"].startswith("scan") and row["change"]]
    assert [(row["change"], row["commit"]) for row in history if row["case"] == "blur/narrow" and row["change"]] == [
        ("step", studio.git("rev-parse", "HEAD~"))]
    passes = table(pyrobench("history", *nights, "--csv", "--passes"))
    assert [(row["case"], row["commit"], row["pass"]) for row in passes] == [(row["case"], row["commit"], row["case"][:4]) for row in history]
    assert float(passes[0]["ms"]) == pytest.approx(0.016, rel=0.01)


def test_what_git_cannot_answer_gets_a_clear_message(small, tmp_path):
    small.git("switch", "--create", "feature")
    small.commit("One")
    small.commit("Two")
    ab = ("ab", "bench/scan.json", "--out", tmp_path / "out", "--base")
    for revision in ("mian", "--all", "HEAD:bench", "^main"):
        assert f"unknown revision {revision}" in small.pyrobench(*ab[:-1], f"--base={revision}", code=2).stderr
    assert "unknown revision v9" in small.pyrobench("bisect", "v9", "HEAD", *small.suite, code=2).stderr
    assert "the good commit is named first" in small.pyrobench("bisect", "HEAD", "main", *small.suite, code=2).stderr
    assert "the same at every commit" in small.pyrobench("ab", "--base", "main", "quick", code=2).stderr

    small.git("clone", "--depth=1", "--no-single-branch", small.folder.as_uri(), tmp_path / "shallow")
    small.folder = tmp_path / "shallow"
    assert "did you mean origin/main?" in small.pyrobench(*ab, "main", code=2).stderr
    for command in ((*ab, "origin/main"), ("bisect", "origin/main", "HEAD", *small.suite), ("bisect", "HEAD~2", "HEAD", *small.suite)):
        assert "git fetch --unshallow" in small.pyrobench(*command, code=2).stderr
    shutil.rmtree(small.folder / ".git")
    assert "is in no git repository" in small.pyrobench(*ab, "main", code=2).stderr
    assert not (tmp_path / "out").exists()


def test_both_sides_never_run_the_same_file(small, tmp_path):
    ab = ("ab", "--base", "HEAD", "bench/scan.json", "--out", tmp_path / "out", "--force")
    small.write("shaders/common.glsl", "#define FACTOR 3.0\n")
    small.pyrobench(*ab, "--set", "workload.dispatches.0.source=shaders/scan.comp", code=1)
    whole = small.folder / "shaders/scan.comp"
    assert "leads into the working tree" in small.pyrobench(*ab, "--set", f"workload.dispatches.0.source={whole}", code=2).stderr
    assert not (tmp_path / "out/comment.md").exists()

    small.write("shaders/scan.comp", SHADER.replace("common.glsl", "shared.glsl"))
    small.write("include/shared.glsl", "#define FACTOR 3.0\n")
    (small.folder / "bench/linked.json").symlink_to(small.folder / "bench/scan.json")
    small.commit("Share a header")
    compiler = ["glslc", "-g", "{defines}", f"-I{small.folder}/include", "{source}", "-o", "{output}"]
    assert "include/shared.glsl, where every" in small.pyrobench(*ab, "--set", f"workload.compiler={json.dumps(compiler)}", code=2).stderr
    assert "is a link" in small.pyrobench(*ab[:3], "bench/linked.json", *ab[4:], code=2).stderr


def test_the_base_gets_its_submodules_and_the_data_that_git_ignores(small, tmp_path):
    library = Repository(tmp_path / "library", ["scan"])
    small.git("submodule", "add", library.folder, "library")
    small.write(".gitignore", "*.npy\n")
    np.save(small.folder / "bench/x.npy", np.arange(1024, dtype=np.float32))
    small.write("bench/scan.json", scenario("scan").replace('"random": 1', '"from": "x.npy"').replace("../shaders", "../library/shaders"))
    small.commit("Take the shader from the library")
    small.write("library/shaders/scan.comp", SHADER.replace(*SLOWDOWN))
    small.write("bench/new.json", scenario("scan").replace('"name": "scan"', '"name": "new"'))
    small.pyrobench("ab", "--base", "main", "bench/scan.json", "bench/new.json", "--out", tmp_path / "out", code=1)
    assert verdicts(tmp_path / "out") == {"scan/wide": "regressed", "new/wide": "new"}


@pytest.mark.long
def test_no_move_or_rename_takes_a_case_out_of_the_gate(tmp_path):
    studio, out = Repository(tmp_path / "studio", ["blur", "scan"]), tmp_path / "out"
    studio.pyrobench("nightly", "--accept", tmp_path / "store", out, *studio.suite)

    def both_gates(*flags, suite=("bench/blur.json", "bench/moved.json"), code=1):
        studio.pyrobench("ab", "--base", studio.first, *suite, *flags, "--out", tmp_path / "pull", "--force", code=code)
        store = shutil.copytree(tmp_path / "store", tmp_path / "copy")
        studio.pyrobench("nightly", store, out, *suite, *flags, code=code)
        shutil.rmtree(store)
        assert verdicts(tmp_path / "pull") == verdicts(out / "gate")
        return {name: verdict for name, verdict in verdicts(out / "gate").items() if not name.startswith("blur")}

    studio.git("mv", "bench/scan.json", "bench/moved.json")
    studio.commit("Move a file")
    studio.edit("scan", *SLOWDOWN)
    slowed = studio.commit("Tidy the scan")
    assert both_gates() == {"scan/wide": "regressed"}

    studio.write("bench/moved.json", scenario("scan", ["plain"]))
    assert both_gates("--filter", "wide") == {"scan/wide": "regressed"}
    assert both_gates("--filter", "narrow|plain", "--rename", "scan/wide=scan/plain") == {"scan/plain": "regressed"}

    studio.write("bench/moved.json", scenario("scan").replace('"name": "scan"', '"name": "sum"'))
    studio.commit("Rename the scan")
    assert both_gates() == {"scan/wide": "regressed", "sum/wide": "new"}
    assert both_gates("--rename", "scan=sum") == {"sum/wide": "regressed"}
    assert both_gates("--drop", "^scan/", code=0) == {"sum/wide": "new"}
    assert bisect(studio, studio.first, "HEAD", "bench/moved.json", "--rename", "scan=sum")["commit"] == slowed
    assert both_gates(suite=["bench/blur.json"], code=0) == {}
    assert "scenario scan is gone" in (tmp_path / "pull/comment.md").read_text() and "did not run: scan/wide" in (out / "gate/compare.md").read_text()


def test_bisect_is_not_misled_by_a_fault_that_was_mended_or_by_a_side_branch(small):
    small.git("switch", "--create", "side")
    small.write("notes", "")
    small.commit("Take notes")
    small.git("switch", "main")
    small.write("bench/scan.json", scenario("scan").replace('"GROUP": 64}]', '"GROUP": 128}]'))
    good = small.commit("Widen the groups")
    small.git("merge", "side")
    small.edit("scan", *WRONG_OUTPUT)
    mended = {small.commit("Get it wrong"), small.commit("Leave it wrong")}
    small.edit("scan", *WRONG_OUTPUT[::-1])
    small.commit("Get it right")
    small.write("bench/scan.json", scenario("scan"))
    narrowed = small.commit("Narrow the groups")
    small.edit("scan", *SYNTAX_ERROR)
    found = bisect(small, good, "HEAD", "bench/scan.json")
    assert found["commit"] == narrowed and "GROUP" in found["reason"]
    assert {step["verdict"] for step in found["steps"] if step["commit"] in mended} == {"skipped"}
    result = small.pyrobench("bisect", good, "HEAD~", "bench/scan.json", code=2)
    assert "nothing to look for" in result.stderr and "uncommitted changes" in result.stderr


def test_a_commit_that_cannot_run_is_not_blamed_for_a_wrong_output(small):
    small.write("bench/scan.json", scenario("scan").replace('"shape": [1024]}}', '"shape": [100000000]}}'))
    small.commit("Take too much memory")
    small.commit("Keep it")
    small.write("bench/scan.json", scenario("scan"))
    small.commit("Give it back")
    small.edit("scan", *WRONG_OUTPUT)
    wrong = small.commit("Get it wrong")
    found = bisect(small, small.first, "HEAD", *small.suite)
    assert found["commit"] == wrong and "skipped" in [step["verdict"] for step in found["steps"]]


def test_bisect_says_when_a_skipped_commit_may_be_the_first(small):
    small.edit("scan", *SLOWDOWN)
    small.edit("scan", *SYNTAX_ERROR)
    broken = small.commit("Break it")
    small.edit("scan", *SYNTAX_ERROR[::-1])
    mended = small.commit("Mend it")
    small.write("bench/late.json", scenario("scan"))
    found = bisect(small, small.first, "HEAD", "bench/late.json", code=4)
    assert (found["commit"], found["candidates"]) == (mended, [broken, mended]) and "shaders/scan.comp" in found["steps"][1]["reason"]


def test_an_application_is_built_in_copies(tmp_path):
    studio = Repository(tmp_path / "studio", [])
    studio.write(".gitignore", "game\n")
    studio.write("game.in", f'#!/bin/sh\n"{BUILD}/guest/guest" frames > /dev/null\necho 1 > score.txt\n')
    studio.write("game.json", json.dumps({"name": "game", "measure": {"rounds": 1}, "application": {
        "command": ["./game"], "outputs": ["score.txt"], "environment": {"FRAMES": "1", "DISPATCHES": "2", "SIZE": "64"}}}))
    good = studio.commit("Add the game")
    studio.commit("Write a page")
    studio.write("game.in", (studio.folder / "game.in").read_text().replace("echo 1", "echo 2"))
    build, real = ("--build", "echo building; install game.in game", "--threshold", 1e5), {"LD_LIBRARY_PATH": ""}
    ab = ("ab", "--base", "main", "game.json", "--out", tmp_path / "out", "--force")
    assert "give --build" in studio.pyrobench(*ab, code=3, env=real).stderr
    assert "the build of the working tree ended with exit code 7" in studio.pyrobench(*ab, "--build", "exit 7", code=2, env=real).stderr
    result = json.loads(studio.pyrobench(*ab, *build, "--json", code=1, env=real).stdout)
    assert "score.txt changed" in result["cases"][0]["reasons"][0]
    wrong = studio.commit("Change the score")
    assert json.loads(studio.pyrobench("bisect", good, "HEAD", "game.json", *build, "--json", env=real).stdout)["commit"] == wrong
