"""Fields and volumes that go out and come back in, EXR frames and movies."""

import shutil
import struct
import zlib

import numpy as np
import pyopenvdb
import pytest
from PIL import Image

from support import BLAST, BUILD, pyrobench, rows, run, scenario_file, summary

AT_THE_START = {"measure": {"start_step": 0, "steps": 1, "rounds": 1}, "capture": {"steps": [0], "size": [8, 8], "fields": True, "look": False}}


@pytest.fixture(scope="module")
def shot(tmp_path_factory):
    return run(tmp_path_factory.mktemp("shot"), grids=[[20, 24, 16]], scene={"emitters": [{**BLAST, "center": [3.5, 1.5, 3]}]},
               variants=[{"name": "plain"}, {"name": "short", "substeps": 2}],
               capture={"steps": [8], "size": [96, 64], "fields": True, "look": False, "formats": ["png", "exr", "vdb", "movie"]})


def field(folder, name):
    return np.load(folder / f"fields/plain_20x24x16_0008/{name}.npy")


def test_the_volume_has_the_fields_in_metres(shot):
    grids = {grid.name: grid for grid in pyopenvdb.readAll(str(shot / "volumes/plain_20x24x16_0008.vdb"))[0]}
    assert set(grids) == {"density", "temperature", "fuel", "flame", "velocity"}
    burning = 15 * field(shot, "fuel") * field(shot, "oxygen") * (field(shot, "temperature") > 300)
    for name, grid in grids.items():
        expected = np.swapaxes(burning if name == "flame" else field(shot, name), 0, 2)
        found = np.zeros(expected.shape, np.float32)
        grid.copyToArray(found)
        assert expected.any() and found == pytest.approx(expected, rel=1e-6), name
        assert grid.transform.indexToWorld((0, 0, 15)) == pytest.approx((0.2, 0.2, 6.2))


def test_fields_and_volumes_start_a_run_with_the_same_soot(shot, tmp_path):
    sources = {"npy": shot / "fields/plain_20x24x16_0008", "vdb": shot / "volumes/plain_20x24x16_0008.vdb"}
    variants = [{"name": name, "scene": {"initial": {"from": str(path)}}} for name, path in sources.items()]
    variants.append({**variants[1], "name": "blocks", "storage": "sparse", "velocity_grid": "half", "precision": "fp16", "grids": [[35, 42, 28]]})
    folder = run(tmp_path, grids=[[20, 24, 16], [15, 18, 12], [35, 42, 28]], scene={}, variants=variants, **AT_THE_START)
    before = rows(shot / "totals.csv")[0]
    totals = rows(folder / "totals.csv")
    assert len(totals) == 7 and all(float(row[name]) == pytest.approx(float(before[name]), rel=0.002) for row in totals for name in ("soot", "heat"))
    for source in sources:
        for name in ("density", "velocity"):
            assert np.load(folder / f"fields/{source}_20x24x16_0000/{name}.npy") == pytest.approx(field(shot, name), abs=1e-5)


def test_a_volume_from_another_tool_is_placed_turned_and_scaled(tmp_path):
    grids = []
    for name, value in {"Density": 2.0, "heat": 0.5, "vel.z": 3.0}.items():
        grids.append(pyopenvdb.FloatGrid())
        grids[-1].name, grids[-1].transform = name, pyopenvdb.createLinearTransform(0.125)
        grids[-1].fill((-8, -16, 0), (7, -1, 7), value)
    pyopenvdb.write(str(tmp_path / "shot.vdb"), grids=grids)
    assert "100% of its Density lies outside" in pyrobench("scenario", scenario_file(tmp_path, scene={"initial": {"from": "shot.vdb"}})).stderr

    initial = {"from": "shot.vdb", "z_up": True, "offset": [4.0625, 1.0625, 3.9375], "temperature_scale": 1000, "velocity_scale": 2}
    arrays = run(tmp_path, grids=[8], scene={"initial": initial}, **AT_THE_START) / "fields/default_8x8x8_0000"
    expected = np.zeros((8, 8, 8))
    expected[4:6, 1, 3:5] = 1
    for name, value in {"density": 2, "temperature": 500}.items():
        assert np.load(arrays / f"{name}.npy") == pytest.approx(value * expected, abs=1e-3)
    assert np.load(arrays / "velocity.npy") == pytest.approx(expected[..., None] * [0, 6, 0], abs=1e-4)


def test_totals_hold_whatever_the_voxels_of_each_grid(tmp_path):
    grids = []
    # A sheet far thinner than a cell, and a block of tiles beside the coarse grid's.
    for name, voxel, low, high in [("density", 1.0, (2, 2, 2), (3, 3, 3)), ("temperature", 0.01, (100, 203, 100), (299, 203, 299)),
                                   ("fuel", 0.013, (0, 0, 0), (255, 127, 127))]:
        grids.append(pyopenvdb.FloatGrid())
        grids[-1].name, grids[-1].transform = name, pyopenvdb.createLinearTransform(voxel)
        grids[-1].fill(low, high, 2.0)
    pyopenvdb.write(str(tmp_path / "shot.vdb"), grids=grids)
    arrays = run(tmp_path, grids=[8], scene={"initial": {"from": "shot.vdb", "offset": [1, 1, 1]}}, **AT_THE_START) / "fields/default_8x8x8_0000"
    totals = [np.load(arrays / f"{grid.name}.npy").sum() for grid in grids]
    assert totals == pytest.approx([2 * 8, 2 * 0.04, 2 * 2**22 * 0.013**3], rel=1e-3)


def test_a_run_is_not_resumed_from_other_starting_fields(tmp_path):
    (tmp_path / "state").mkdir()
    for name, value in {"density": 1, "fuel": 2}.items():
        np.save(tmp_path / f"state/{name}.npy", np.full((4, 4, 4), value))
    folder = run(tmp_path, "--set", "capture.formats=exr", grids=[8], scene={"initial": {"from": "state"}}, **AT_THE_START)
    resume = ("run", "--resume", "--rounds", 2, "--out", folder)
    (tmp_path / "state/fuel.npy").rename(tmp_path / "state/oxygen.npy")
    assert "oxygen.npy" in pyrobench(*resume, code=2).stderr
    (tmp_path / "state/oxygen.npy").unlink()
    assert "fuel.npy" in pyrobench(*resume, code=2).stderr
    assert "are for a .vdb" in pyrobench("run", tmp_path / "scenario.json", "--set", "scene.initial.z_up=true", "--dry-run", code=2).stderr


def test_bad_starting_files_are_refused_by_name_before_anything_is_written(shot, tmp_path):
    volume = (shot / "volumes/plain_20x24x16_0008.vdb").read_bytes()
    (tmp_path / "cut.vdb").write_bytes(volume[:len(volume) * 9 // 10])
    (tmp_path / "text.vdb").write_text("no volume at all")
    with open(tmp_path / "huge.vdb", "wb") as hollow:
        hollow.truncate(2**32)
    other = pyopenvdb.FloatGrid()
    other.name = "surface"
    pyopenvdb.write(str(tmp_path / "other.vdb"), grids=[other])
    shell = pyopenvdb.createLevelSetSphere(3.0)
    shell.name = "density"
    pyopenvdb.write(str(tmp_path / "shell.vdb"), grids=[shell])
    for name, array in {"flat": np.ones((4, 4)), "nan": np.full((4, 4, 4), np.nan), "cut": np.ones((4, 4, 4))}.items():
        (tmp_path / name).mkdir()
        np.save(tmp_path / name / "density.npy", array)
    (tmp_path / "cut/density.npy").write_bytes((tmp_path / "cut/density.npy").read_bytes()[:-8])
    causes = {"gone": "there is no", "cut.vdb": "cut off", "text.vdb": "not a VDB", "huge.vdb": "limit", "other.vdb": "it has surface",
              "shell.vdb": "level set",
              "flat": "expected [z, y, x]", "nan": "NaN", "cut": "cut off", str(shot): "under fields/", "scenario.json": "must be a .vdb"}
    for name, cause in causes.items():
        error = pyrobench("run", scenario_file(tmp_path, scene={"initial": {"from": name}}), "--out", tmp_path / "out", code=2).stderr
        assert name in error and cause in error and not (tmp_path / "out").exists()
    assert "512^3" in pyrobench("run", scenario_file(tmp_path, grids=[513], capture={"formats": ["vdb"]}), "--out", tmp_path / "out", code=2).stderr


def test_without_openvdb_it_says_what_to_install(tmp_path):
    alone = shutil.copy(BUILD / "pyrobench", tmp_path)
    error = pyrobench("run", scenario_file(tmp_path, capture={"formats": ["vdb"]}), "--out", tmp_path / "out", program=alone, code=2).stderr
    assert "libopenvdb-dev" in error and not (tmp_path / "out").exists()


def read_exr(path, width, height):
    """RGBA, from half floats in ZIP blocks of 16 rows."""
    data = path.read_bytes()
    assert data[:4] == b"\x76\x2f\x31\x01"
    place = 8
    while data[place]:
        place = data.index(0, data.index(0, place) + 1) + 1
        place += 4 + struct.unpack_from("<i", data, place)[0]
    blocks = []
    for start in struct.unpack_from(f"<{height // 16}Q", data, place + 1):
        size = struct.unpack_from("<i", data, start + 4)[0]
        steps = np.frombuffer(zlib.decompress(data[start + 8:start + 8 + size]), np.uint8)
        halves = (np.cumsum(steps - 128, dtype=np.uint8) + 128).reshape(2, -1)
        blocks.append(halves.T.copy().view("<f2").reshape(16, 4, width))
    return np.concatenate(blocks).transpose(0, 2, 1)[..., ::-1].astype(float)


def test_the_exr_is_the_linear_volume_with_its_alpha(shot):
    pixels = read_exr(shot / "frames/plain_20x24x16_0008.exr", 96, 64)
    assert pixels[..., :3] == pytest.approx(field(shot, "radiance"), rel=1e-3, abs=1e-6) and pixels[..., 0].max() > 1
    assert not pixels[0].any() and 0.99 < pixels[..., 3].max() <= 1


def frames_of(path):
    """Each with its duration."""
    with Image.open(path) as movie:
        return [(movie.seek(i) or np.asarray(movie.convert("RGB")).astype(int), movie.info["duration"]) for i in range(movie.n_frames)]


def test_the_movies_show_every_step_at_its_pace(shot):
    plain, short, both = (frames_of(shot / f"movies/{name}20x24x16.webp") for name in ("plain_", "short_", "side-by-side-"))
    assert all(len(movie) == 9 and sum(duration for _, duration in movie) == 150 for movie in (plain, short, both))
    last = np.asarray(Image.open(shot / "frames/plain_20x24x16_0008.png")).astype(int)
    assert np.abs(plain[-1][0] - last).mean() < 2 < np.abs(plain[0][0] - last).mean()
    assert np.abs(both[-1][0] - np.hstack([plain[-1][0], short[-1][0]]))[20:].mean() < 2
    assert both[0][0][:16, :40].max() > 200 > plain[0][0].max(), "each has its name on it"


def test_merge_carries_every_file_and_force_removes_it(shot, tmp_path):
    def files(folder):
        return {path.relative_to(folder) for path in folder.rglob("*") if path.suffix in (".exr", ".vdb", ".webp")}

    pyrobench("merge", shot, "--out", tmp_path / "run")
    assert files(tmp_path / "run") == files(shot) and len(files(shot)) == 7
    reading = scenario_file(tmp_path, scene={"initial": {"from": "run/volumes/plain_20x24x16_0008.vdb"}})
    assert "--force would remove" in pyrobench("run", reading, "--out", tmp_path / "run", "--force", code=2).stderr
    assert not files(run(tmp_path, "--force"))


def test_substeps_lower_the_cfl(shot):
    for row, substeps in zip(rows(shot / "totals.csv"), (1, 2)):
        assert float(row["cfl"]) == pytest.approx(float(row["peak_speed"]) * 0.0166667 / substeps / 0.4, rel=1e-5)
    assert summary(shot)["short"]["check"] == "pass"


def test_a_folder_of_arrays_takes_the_names_of_a_volumes_grids(tmp_path):
    folders = {"usual": {"Density.npy": 2, "HEAT.NPY": 300, "vel.npy": [1, 2, 3]},
               "houdini": {"smoke.npy": 2, "temperature.npy": 300, "vel.x.npy": 1, "vel.y.npy": 2, "velocity_z.npy": 3, "flame.npy": 1},
               "parts": {"density.npy": 2, "heat.npy": 300, "u.npy": 1, "v.npy": 2, "w.npy": 3}}
    for name, arrays in folders.items():
        (tmp_path / name).mkdir()
        for file, value in arrays.items():
            with open(tmp_path / name / file, "wb") as stream:
                np.save(stream, np.full((4, 4, 4) + np.shape(value), value, np.float32))
    scenario = scenario_file(tmp_path, scene={}, **AT_THE_START,
                             variants=[{"name": name, "scene": {"initial": {"from": name}}} for name in folders])
    warnings = pyrobench("run", scenario, "--out", tmp_path / "run").stderr
    assert "flame.npy is not read" in warnings and warnings.count("not read") == 1
    for name in folders:
        for array, value in {"density": 2, "temperature": 300, "velocity": [1, 2, 3]}.items():
            assert np.allclose(np.load(tmp_path / f"run/fields/{name}_12x12x12_0000/{array}.npy"), value)
    shutil.copy(tmp_path / "usual/Density.npy", tmp_path / "usual/density.npy")
    assert "keep one of them" in pyrobench("scenario", scenario, code=2).stderr
