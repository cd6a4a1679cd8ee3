"""Export the built-in shaders, edit one, and time it."""

import shutil

import pytest

from support import BUILD, MARK, PROGRAM, STEADY, compare, edit, frames, header, pyrobench, run, scenario_file, summary


@pytest.fixture
def mine(tmp_path):
    pyrobench("shaders", "--out", tmp_path / "mine")
    return tmp_path / "mine"


def test_an_export_changes_nothing_however_it_is_saved(mine, tmp_path):
    for path in mine.glob("lib/*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    # A comment makes it compile, and the result must be that of the build.
    blur = mine / "render/blur.comp"
    blur.write_text("// café\n" + blur.read_text(), encoding="utf-16")
    cache = {"PYROBENCH_CACHE": str(tmp_path / "cache")}
    edited, plain = run(tmp_path / "edited", "--shaders", mine, env=cache), run(tmp_path / "plain")
    assert header(edited)["shader_hash"] == header(plain)["shader_hash"]
    assert len(list((tmp_path / "cache").iterdir())) == 4, "only the four forms of blur"


def test_an_export_keeps_edits_unless_forced(mine):
    edit(mine / "fluid/curl.comp", "void main", "void  main")
    assert "fluid/curl.comp differs" in pyrobench("shaders", "--out", mine, code=2).stderr
    pyrobench("shaders", "--out", mine, "--force")
    assert "void main" in (mine / "fluid/curl.comp").read_text()


def test_one_run_times_edits_beside_the_original_and_keeps_them(mine, tmp_path):
    edit(mine / "fluid/gradient.comp", "void main() {", MARK)
    # Part of the sources is enough, and an include reaches the kernels that are not there.
    (tmp_path / "wrong/lib").mkdir(parents=True)
    edit(shutil.copy(mine / "lib/reaction.glsl", tmp_path / "wrong/lib"), "lift * scene.dt", "-lift * scene.dt")
    folder = run(tmp_path / "scenes", code=1, env=STEADY, variants=[{"name": "own"}], matrix={"shaders": [None, "../mine/", "../wrong"]})
    cases = summary(folder)
    assert {name: row["check"] for name, row in cases.items()} == {"own-shadersnone": "pass", "own-mine": "pass", "own-wrong": "fail"}
    assert float(cases["own-mine"]["speedup"]) < 0.5 and cases["own-wrong"]["check_fault"].startswith("buoyancy is")

    before = frames(folder)
    for gone in (mine, tmp_path / "wrong", folder / "frames"):
        shutil.rmtree(gone)
    moved = folder.rename(tmp_path / "moved")
    pyrobench("run", "--resume", "--rounds", 2, "--out", moved, code=1, env=STEADY)
    pyrobench("merge", moved, "--out", tmp_path / "merged", code=1)
    assert frames(moved) == before and {row["rounds"] for row in summary(moved).values()} == {"2"}
    assert "0xDEADBEEF" in (tmp_path / "merged/shader-sources/scenario/_up/mine/fluid/gradient.comp").read_text()


def test_a_nightly_edit_is_judged_wherever_its_folder_lies(mine, tmp_path):
    scenario = scenario_file(tmp_path / "scenes", measure={"start_step": 2, "steps": 1, "rounds": 3})
    pyrobench("run", scenario, "--set", "shaders=mine", "--out", "before", cwd=tmp_path, env=STEADY)
    edit(mine.rename(tmp_path / "tonight") / "fluid/gradient.comp", "void main() {", MARK)
    pyrobench("run", scenario, "--set", "shaders=tonight", "--out", "after", cwd=tmp_path, env=STEADY)
    result = compare(tmp_path / "before", tmp_path / "after", code=1)
    assert result["cases"][0]["blamed_pass"] == "gradient" and "these kernels changed: gradient" in result["notices"]
    edit(tmp_path / "tonight/fluid/gradient.comp", "-= 0.5 /", "-= 0.4 /")
    assert "the shaders" in pyrobench("run", scenario, "--set", "shaders=tonight", "--resume", "--out", "after", cwd=tmp_path, code=2).stderr


@pytest.mark.parametrize("file, old, new", [("fluid/curl.comp", "length(curl)", "lenght(curl)"),
                                            ("lib/emitters.glsl", "continue;", "contineu;"),
                                            ("render/soot.comp", "lib/shadow.glsl", "lib/shade.glsl")])
def test_a_compile_error_names_the_file_and_the_line_before_anything_is_written(mine, tmp_path, file, old, new):
    edit(mine / file, old, new)
    line = next(number for number, text in enumerate((mine / file).read_text().splitlines(), 1) if new in text)
    message = pyrobench("run", scenario_file(tmp_path), "--shaders", "mine", "--out", "run", cwd=tmp_path, code=2).stderr
    assert f"mine/{file}:{line}: error" in message and not (tmp_path / "run").exists()


def test_a_binding_that_does_not_match_names_both_sides(mine, tmp_path):
    edit(mine / "fluid/react.comp", "4, SCALAR_FORMAT", "4, VECTOR_FORMAT")
    message = pyrobench("run", scenario_file(tmp_path), "--shaders", mine, "--dry-run", code=2).stderr
    assert "react.f32.spv declares binding 4 as a 3D storage image of rgba" in message
    assert "the pass react has the field burn to write, a 3D storage image of 1 channel" in message


def test_a_file_that_would_be_left_out_is_named(mine, tmp_path):
    def message(code):
        return pyrobench("run", scenario_file(tmp_path), "--shaders", mine, "--dry-run", code=code).stderr

    (mine / "fluid/curl.comp").rename(mine / "fluid/curl2.comp")
    assert "curl2.comp is no built-in kernel" in message(0)
    (mine / "fluid/curl2.comp").rename(mine / "fluid/curl.comp.txt")
    assert "curl.comp.txt is no built-in kernel" in message(0)
    (mine / "fluid/curl.comp.txt").rename(mine / "Curl.comp")
    assert "must be fluid/curl.comp" in message(2)
    edit((mine / "Curl.comp").rename(mine / "fluid/curl.comp"), "length(curl)", "1.0")
    shutil.copy(BUILD / "shaders/curl.f32.spv", mine)
    assert "both curl.f32.spv and a changed source" in message(2)
    shutil.rmtree(mine)
    mine.mkdir()
    assert "holds no .spv file, and none of the sources" in message(2)


def test_the_cache_is_keyed_by_source_defines_and_compiler(mine, tmp_path):
    program = shutil.copy(PROGRAM, tmp_path)
    compiler, log, cache = tmp_path / "pyrobench-compile", tmp_path / "log", tmp_path / "cache"

    def compilations(code=0, cache=cache):
        log.write_text("")
        result = pyrobench("run", scenario_file(tmp_path), "--shaders", mine, "--dry-run", program=program, code=code, env={"PYROBENCH_CACHE": str(cache)})
        return result.stderr if code else log.read_text().count('"by_name"')

    assert compilations() == 0, "what uses no edited source needs no compiler"
    edit(mine / "fluid/curl.comp", "length(curl)", "1.0")
    assert "pyrobench-compile" in compilations(code=3)
    compiler.write_text(f"#!/bin/sh\ncat > {log}\nexec {BUILD}/pyrobench-compile < {log}\n")
    compiler.chmod(0o755)
    assert (compilations(), compilations()) == (4, 0)
    edit(mine / "fluid/curl.comp", "1.0", "2.0")
    assert compilations() == 4
    edit(compiler, "exec", "exec ")
    assert compilations() == 4
    for entry in cache.iterdir():
        entry.write_bytes(entry.read_bytes()[:-8])
    assert compilations() == compilations(cache=log / "no folder") == 4
    edit(compiler, "exec", "kill -SEGV $$;")
    assert "the compiler crashed" in compilations(code=2)


@pytest.mark.parametrize("text", ["", "void main() {}"])
def test_a_shader_without_a_version_is_told_so(tmp_path, text):
    (tmp_path / "old.comp").write_text(text)
    assert "old.comp: error: #version" in pyrobench("scenario", "--from", tmp_path / "old.comp", code=2).stderr


def test_an_old_header_is_named_as_a_likely_cause(mine, tmp_path):
    edit(mine / "lib/glow.glsl", "vec3 glowAt(", "vec3 olderGlowAt(")
    (mine / "render/gather_glow.comp").unlink()
    assert "delete the files there that you did not edit" in pyrobench("run", scenario_file(tmp_path), "--shaders", mine, "--dry-run", code=2).stderr
