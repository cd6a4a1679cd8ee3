"""Meshes from the files that users bring."""

import base64
import itertools
import json
import struct

import numpy as np
import pytest

from support import BLAST, compare, header, pyrobench, run, scenario_file, summary

CORNERS = [[x, y, z] for z, y, x in itertools.product([-0.5, 0.5], repeat=3)]
QUADS = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]


def cube_obj(quads=QUADS):
    return ("mtllib gone.mtl\no Cube\n" + "".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS) + "vn 0 0 1\nusemtl Paint\n"
            + "".join("f " + " ".join(f"{corner + 1}//1" for corner in quad) + "\n" for quad in quads))


def cube_gltf(uri):
    """Its nodes turn and stretch a flat slab into the same cube. Returns the document and its buffer."""
    indices = np.array([[a, b, c, a, c, d] for a, b, c, d in QUADS], "<u2")
    data = (np.array(CORNERS) * [1, 1, 0.25] + [0, 2, 0]).astype("<f4").tobytes() + indices.tobytes()
    return {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "images": [{"uri": "gone.png"}],
            "nodes": [{"children": [1], "scale": [4, 1, 1], "translation": [0, -2, 0]}, {"mesh": 0, "rotation": [0, 0.5**0.5, 0, 0.5**0.5]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
                          {"bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR"}],
            "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 72}],
            "buffers": [{"byteLength": len(data), **({"uri": uri(data)} if uri else {})}]}, data


def cube_glb():
    document, data = cube_gltf(None)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN\0") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def embedded(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def with_mesh(file, **keys):
    return {"emitters": [BLAST], "obstacles": [{"shape": "mesh", "file": file, "center": [4, 4, 4], "scale": 2, **keys}]}


def test_a_cube_as_a_mesh_has_the_solid_cells_of_a_box(tmp_path):
    (tmp_path / "cube.obj").write_text(cube_obj())
    (tmp_path / "Windows.OBJ").write_bytes(b"\xef\xbb\xbf" + cube_obj([quad[::-1] for quad in QUADS[:2]] + QUADS[2:]).replace("\n", "\r\n").encode())
    (tmp_path / "cube.glb").write_bytes(cube_glb())
    (tmp_path / "inline.gltf").write_text(json.dumps(cube_gltf(embedded)[0]))
    document, data = cube_gltf(lambda _: "my%20cube.bin")
    (tmp_path / "cube.gltf").write_text(json.dumps(document))
    (tmp_path / "my cube.bin").write_bytes(data)
    # The faces of the first pass exactly through the centres of cells.
    places = {"tied": ([4.25, 4.25, 3.75], 2), "loose": ([3.37, 4.91, 4.13], 3.3)}
    variants = [{"name": f"box-{place}", "scene": {"obstacles": [{"shape": "box", "center": center, "size": [side] * 3}]}}
                for place, (center, side) in places.items()]
    meshes = [("cube.obj", "tied"), ("cube.obj", "loose"), ("Windows.OBJ", "loose"), ("cube.glb", "loose"), ("inline.gltf", "loose"), ("cube.gltf", "loose")]
    variants += [{"name": f"{file}-{place}", "scene": with_mesh(file, center=places[place][0], scale=places[place][1])} for file, place in meshes]
    folder = run(tmp_path, grids=[16], variants=variants,
                 capture={"steps": [1], "size": [8, 8], "fields": True, "look": False})
    solid = {variant["name"]: np.load(folder / f"fields/{variant['name']}_16x16x16_0001/solid.npy") for variant in variants}
    assert solid["box-tied"].sum() == 64 and all(np.array_equal(solid[f"{file}-{place}"], solid[f"box-{place}"]) for file, place in meshes)
    assert {row["check"] for row in summary(folder).values()} == {"pass"}

    assert set(header(folder)["input_hashes"]) == {file for file, _ in meshes} | {"my cube.bin"}
    for file in header(folder)["input_hashes"]:
        (tmp_path / file).unlink()
    assert compare(folder, folder)["verdict"] != "regressed"
    pyrobench("report", folder, "--out", tmp_path / "again.html")


def solids_of(folder, files, **keys):
    """The solid cells of each mesh, and the run's warnings."""
    scenario = scenario_file(folder, grids=[16], variants=[{"name": file, "scene": with_mesh(file, **keys)} for file in files],
                             capture={"steps": [1], "size": [8, 8], "fields": True, "look": False})
    warnings = pyrobench("run", scenario, "--out", folder / "run", "--force").stderr
    return [np.load(folder / f"run/fields/{file}_16x16x16_0001/solid.npy") for file in files], warnings


def rigged_gltf(points, nodes, **parts):
    """The cube's faces on these points. Each of `parts` is an array, which `finish` can name as an accessor."""
    document = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": nodes, "accessors": [], "bufferViews": []}
    data, accessors = b"", {}
    indices = np.array([[a, b, c, a, c, d] for a, b, c, d in QUADS], "<u2").reshape(-1, 1)
    for name, array in {"points": np.array(points, "<f4"), "indices": indices, **parts}.items():
        accessors[name] = len(document["accessors"])
        document["accessors"].append({"bufferView": accessors[name], "count": len(array), "normalized": name == "weights",
                                      "componentType": {"float32": 5126, "uint16": 5123, "uint8": 5121}[array.dtype.name],
                                      "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array.shape[1]]})
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        data += array.tobytes()
    document["meshes"] = [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}]
    return {**document, "buffers": [{"byteLength": len(data), "uri": embedded(data)}]}, accessors


def test_a_skinned_or_morphed_gltf_stands_in_its_rest_pose(tmp_path):
    (tmp_path / "cube.obj").write_text(cube_obj().replace(" -0.5\n", " \\\n  -0.5\n").replace("4//1 ", "4//1 \\\r\n"))
    corners = np.array(CORNERS)
    # In centimetres, twice as long in z, and bound 3 m from where its joints now are. The mesh's own node counts for nothing.
    bind = np.diag([1, 1, 0.5, 1.0])
    bind[3, 0] = -300
    nodes = [{"children": [1, 2, 3], "scale": [0.01] * 3, "rotation": [0.5**0.5, 0, 0, 0.5**0.5]},
             {"mesh": 0, "skin": 0, "translation": [900, 0, 0]}, {"translation": [0, 80, 0]}, {"translation": [0, -20, 0]}]
    skinned, named = rigged_gltf(corners * [100, 100, 200] + [300, 0, 0], nodes, joints=np.tile(np.uint8([0, 1, 0, 0]), (8, 1)),
                                 weights=np.tile(np.uint8([51, 204, 0, 0]), (8, 1)), binds=np.float32([bind.ravel()] * 2))
    skinned["skins"] = [{"joints": [2, 3], "inverseBindMatrices": named["binds"]}]
    skinned["meshes"][0]["primitives"][0]["attributes"].update(JOINTS_0=named["joints"], WEIGHTS_0=named["weights"])
    (tmp_path / "skinned.gltf").write_text(json.dumps(skinned))

    # A flat square, half of whose corners a sparse target lifts, as Blender saves it. The node's weight wins over the mesh's.
    morphed, named = rigged_gltf(corners * [1, 1, 0] - [0, 0, 0.5], [{"mesh": 0, "weights": [0.25]}],
                                 places=np.uint8([[4], [5], [6], [7]]), shifts=np.float32([[0, 0, 4]] * 4))
    morphed["accessors"].append({"count": 8, "componentType": 5126, "type": "VEC3", "sparse": {
        "count": 4, "indices": {"bufferView": named["places"], "componentType": 5121}, "values": {"bufferView": named["shifts"]}}})
    morphed["meshes"][0]["primitives"][0]["targets"] = [{"POSITION": len(named)}]
    morphed["meshes"][0]["weights"] = [1]
    (tmp_path / "morphed.gltf").write_text(json.dumps(morphed))
    morphed["meshes"][0]["weights"] = morphed["nodes"][0].pop("weights")
    (tmp_path / "default.gltf").write_text(json.dumps(morphed))

    (cube, *others), _ = solids_of(tmp_path, ["cube.obj", "skinned.gltf", "morphed.gltf", "default.gltf"])
    assert cube.sum() == 64 and all(np.array_equal(cube, other) for other in others)


def polygons_obj(polygons):
    points = [point for polygon in polygons for point in polygon]
    numbers = iter(range(-len(points), 0))
    return "".join(f"v {x} {y} {z}\n" for x, y, z in points) + "".join(
        "f " + " ".join(str(next(numbers)) for _ in polygon) + " # a face\n" for polygon in polygons)


def prism_obj(outline):
    sides = [[(*a, -0.5), (*b, -0.5), (*b, 0.5), (*a, 0.5)] for a, b in zip(outline, outline[1:] + outline[:1])]
    return polygons_obj(sides + [[(*point, z) for point in outline] for z in (-0.5, 0.5)])


def test_a_concave_polygon_has_the_cells_of_its_triangles(tmp_path):
    letter = [(-1, -1.25), (1, -1.25), (1, -0.75), (-0.5, -0.75), (-0.5, -0.25), (1, -0.25), (1, 0.25), (-0.5, 0.25), (-0.5, 0.75),
              (1, 0.75), (1, 1.25), (-1, 1.25)]
    bars = [[letter[i] for i in corners] for corners in ([0, 1, 2], [0, 2, 3], [4, 5, 6], [4, 6, 7], [8, 9, 10], [8, 10, 11], [0, 3, 8], [0, 8, 11])]
    dart = [(-1.5, -1), (0, 1.5), (1.5, -1), (0, 1.2)]
    for name, polygons in {"e": [letter], "e-cut": bars, "dart": [dart], "dart-cut": [[dart[0], dart[1], dart[3]], dart[1:]]}.items():
        (tmp_path / f"{name}.obj").write_text(polygons_obj([[(*point, 0.1) for point in polygon] for polygon in polygons]))
    (whole, cut, quad, halves), _ = solids_of(tmp_path, ["e.obj", "e-cut.obj", "dart.obj", "dart-cut.obj"], thicken=0.3)
    assert whole.sum() > 60 and np.array_equal(whole, cut) and np.array_equal(quad, halves)

    # The star's caps have more corners than a byte can count.
    angles = np.arange(300) * 2 * np.pi / 300
    (tmp_path / "star.obj").write_text(prism_obj([((1.2 + 0.3 * np.cos(5 * a)) * np.cos(a), (1.2 + 0.3 * np.cos(5 * a)) * np.sin(a)) for a in angles]))
    (tmp_path / "prism.obj").write_text(prism_obj(letter))
    (star, prism), warnings = solids_of(tmp_path, ["star.obj", "prism.obj"])
    assert "holes" not in warnings and prism.sum() == 3.5 * 64 and star.sum() == pytest.approx(np.pi * 1.485 * 64, rel=0.1)


def test_a_plate_or_a_sheet_that_is_thinner_than_a_cell_stops_the_flow(tmp_path):
    (tmp_path / "sheet.obj").write_text(polygons_obj([[(-5, 0, -5), (5, 0, -5), (5, 0, 5), (-5, 0, 5)]]))
    plate = {"shape": "box", "center": [4, 4.1, 4], "size": [9, 0.02, 9]}
    walls = {"none": [], "plate": [plate], "sheet": [{"shape": "mesh", "file": "sheet.obj", "center": [4, 4.1, 4]}]}
    variants = [{"name": name, "scene": {"obstacles": obstacles}} for name, obstacles in walls.items()]
    jet = {**BLAST, "center": [4, 2, 4], "stop": None, "density": 1, "velocity": [0, 12, 0]}
    folder = run(tmp_path, scene={"emitters": [jet]}, variants=variants,
                 capture={"steps": [20], "size": [8, 8], "fields": True, "look": False})
    above = {name: np.load(folder / f"fields/{name}_12x12x12_0020/density.npy")[:, 7:].sum() for name in walls}
    assert above["none"] > 10 and max(above["plate"], above["sheet"]) < 0.01 * above["none"], above


def damaged_gltf(change):
    document = cube_gltf(embedded)[0]
    change(document)
    return json.dumps(document).encode()


BAD = {
    "missing.obj": (None, "No such file"),
    "cube.fbx": (b"", "must be an .obj"),
    "points.obj": (cube_obj()[:120].encode(), "no faces"),
    "short.obj": ((cube_obj() + "f 1 2 9\n").encode(), "vertex that the file lacks"),
    "short-quad.obj": ((cube_obj() + "f 1 2 3 99\n").encode(), "vertex that the file lacks"),
    "stump.obj": ((cube_obj() + "f 3").encode(), "cut off"),
    "nan.obj": (cube_obj().replace("v 0.5", "v -nan", 1).encode(), "NaN"),
    "far.obj": (cube_obj().replace("0.5", "1e30").encode(), "1,000 km"),
    "cut.glb": (cube_glb()[:-20], "cut off"),
    "cut.gltf": (damaged_gltf(dict)[:200], "cut off"),
    "no-buffer.gltf": (json.dumps(cube_gltf(lambda _: "gone.bin")[0]).encode(), "gone.bin"),
    "long.gltf": (damaged_gltf(lambda each: each["accessors"][1].update(count=37)), "past its buffer"),
    "few.gltf": (damaged_gltf(lambda each: each["accessors"][0].update(count=7)), "that it lacks"),
    "loop.gltf": (damaged_gltf(lambda each: each["nodes"][1].update(children=[0])), "no tree"),
    "packed.gltf": (damaged_gltf(lambda each: each.update(extensionsRequired=["KHR_draco_mesh_compression"],
                                                          accessors=[{**one, "bufferView": None} for one in each["accessors"]])), "with Draco"),
    "boneless.gltf": (damaged_gltf(lambda each: each["nodes"][1].update(skin=0)), "that it lacks"),
    "huge.obj": (2**29, "limit of 256 MiB"),
}


@pytest.mark.parametrize("file", BAD)
def test_a_bad_mesh_is_refused_by_name_before_anything_is_written(tmp_path, file):
    contents, cause = BAD[file]
    if isinstance(contents, bytes):
        (tmp_path / file).write_bytes(contents)
    elif contents:
        with open(tmp_path / file, "wb") as hollow:
            hollow.truncate(contents)
    for command in ("run", "tune"):
        error = pyrobench(command, scenario_file(tmp_path, scene=with_mesh(file)), "--out", tmp_path / "out", code=2).stderr
        assert file in error and cause in error and not (tmp_path / "out").exists()


def test_a_flawed_mesh_gets_a_warning_that_names_the_flaw(tmp_path):
    def warnings(quads, **keys):
        (tmp_path / "cube.obj").write_text(cube_obj(quads))
        return pyrobench("scenario", scenario_file(tmp_path, scene=with_mesh("cube.obj", **keys))).stderr

    assert warnings(QUADS) == ""
    assert "cube.obj has holes, with 4 open edges" in warnings(QUADS[1:]) and "thinner" not in warnings(QUADS[1:])
    assert "100% of cube.obj is thinner than a cell" in warnings(QUADS[:1]) and "thinner" not in warnings(QUADS[:1], thicken=0.34)
    assert "check its `scale`" in warnings(QUADS[:1], scale=200)


def test_a_mesh_that_leaves_no_fluid_is_refused(tmp_path):
    (tmp_path / "cube.obj").write_text(cube_obj())
    assert "fill the whole" in pyrobench("scenario", scenario_file(tmp_path, scene=with_mesh("cube.obj", scale=20)), code=2).stderr
    # These hold the grid's corners, and leave a gap between them.
    (tmp_path / "cube.obj").write_text("".join(f"v {x / 3 + side} {y} {z}\n" for side in (-0.3, 0.3) for x, y, z in CORNERS) + "".join(
        "f " + " ".join(str(first + corner) for corner in quad) + "\n" for first in (1, 9) for quad in QUADS))
    pyrobench("scenario", scenario_file(tmp_path, scene=with_mesh("cube.obj", scale=12)))


@pytest.mark.parametrize("shape, cause", [
    ({"shape": "cone", "from": [1, 1, 1], "to": [1, 1, 1], "radius": 1}, "apart from its tip"),
    ({"radius": 1}, "center: this key is required"),
    ({"radius": 1, "path": [{"time": 1, "center": [1, 1, 1]}, {"time": 1, "center": [2, 1, 1]}]}, "path[1].time"),
    ({"radius": 1, "path": [{"time": 0, "center": [1, 1, 1]}], "velocity": [1, 0, 0]}, "give one of them"),
])
def test_a_shape_that_makes_no_sense_is_refused(tmp_path, shape, cause):
    assert cause in pyrobench("scenario", scenario_file(tmp_path, scene={"obstacles": [shape]}), code=2).stderr
