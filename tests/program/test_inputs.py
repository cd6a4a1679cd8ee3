"""The kinds of file that a resource can start from."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

from workloads import buffer, glsl, image, outputs, refusal

LEVELS = np.random.default_rng(1).integers(0, 256, (2, 3, 4), np.uint8)
FLOATS = LEVELS.astype(np.float32) - 100.5
SHADER = {"s.comp": glsl("layout(binding = 0) writeonly buffer Y { uint y[]; };\ny[i] = i;")}


def png(picture, **options):
    file = io.BytesIO()
    (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).save(file, "PNG", **options)
    return file.getvalue()


def npz(**arrays):
    file = io.BytesIO()
    np.savez_compressed(file, **arrays)
    return file.getvalue()


def exr(pixels):
    """Uncompressed rows of RGB floats, as the OpenEXR file layout describes them."""
    height, width, _ = pixels.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in (b"B", b"G", b"R")) + b"\0"
    attributes = [("channels", "chlist", channels), ("compression", "compression", b"\0"), ("dataWindow", "box2i", window),
                  ("displayWindow", "box2i", window), ("lineOrder", "lineOrder", b"\0"), ("pixelAspectRatio", "float", struct.pack("<f", 1)),
                  ("screenWindowCenter", "v2f", bytes(8)), ("screenWindowWidth", "float", struct.pack("<f", 1))]
    entries = b"".join(f"{name}\0{kind}\0".encode() + struct.pack("<i", len(data)) + data for name, kind, data in attributes)
    head = b"v/1\x01\x02\0\0\0" + entries + b"\0"
    lines = [struct.pack("<2i", y, 12 * width) + pixels[y, :, ::-1].T.tobytes() for y in range(height)]
    return head + b"".join(struct.pack("<Q", len(head) + 8 * height + y * len(lines[0])) for y in range(height)) + b"".join(lines)


def opaque(pixels, alpha):
    return np.dstack([pixels[..., :3], np.full((2, 3), alpha)])


PALETTE = Image.fromarray(LEVELS[..., :3]).quantize()
DEEP = LEVELS[..., 0].astype(np.uint16) * 250
# Each file, with the resource that starts from it and what that then holds.
FILES = {
    "rgba.png": (png(LEVELS), image("rgba8", 2, 3), LEVELS),
    "rgb.PNG": (png(LEVELS[..., :3]), image("rgba32f", 2, 3), opaque(LEVELS / 255, 1)),
    "palette.png": (png(PALETTE), image("rgba8ui", 2, 3), opaque(np.array(PALETTE.convert("RGB")), 255)),
    "deep.png": (png(DEEP), image("r16", 2, 3), DEEP),
    "grey.png": (png(LEVELS[..., 0]), buffer("uint32", 2, 3), LEVELS[..., 0]),
    "layers.png": (png(LEVELS[..., 0]), image("r8", 1, 3, layers=2), LEVELS[:, None, :, 0]),
    "light.exr": (exr(FLOATS[..., :3]), image("rgba16f", 2, 3), opaque(FLOATS, 1)),
    "only.npz": (npz(arr_0=FLOATS), buffer("float32", 2, 3, 4), FLOATS),
    "named.npz": (npz(other=LEVELS, named=FLOATS, last=LEVELS), buffer("float16", 2, 3, 4), FLOATS),
    "bytes.bin": (FLOATS.tobytes(), buffer("float32", 24), FLOATS.ravel()),
}


def test_each_kind_of_file_gives_its_values(tmp_path):
    resources = {}
    copies = []
    for file, (_, resource, _) in FILES.items():
        name = file.split(".")[0]
        resources |= {name: {**resource, "from": file}, name + "_out": resource}
        copies.append({"copy": name, "to": name + "_out"})
    resources["y"] = buffer("uint32", 64)
    workload = {"dispatches": [*copies, {"source": "s.comp", "threads": 64, "bind": {"y": "y"}}],
                "expect": {"rgba_out": {"file": "rgba.png"}, "bytes_out": {"file": "bytes.bin"}}}
    got = outputs(tmp_path, SHADER | {name: each[0] for name, each in FILES.items()}, resources, workload)
    for file, (_, _, values) in FILES.items():
        np.testing.assert_allclose(got[file.split(".")[0] + "_out"], values, rtol=1e-6, err_msg=file)


@pytest.mark.parametrize("name, contents, message", [
    ("x.png", png(LEVELS.transpose(1, 0, 2)), "has 3 rows of 2 pixels; expected 2 rows of 3"),
    ("x.png", png(LEVELS)[:-30], "the PNG is damaged"),
    ("x.exr", png(LEVELS), "the EXR cannot be read"),
    ("x.exr", exr(FLOATS[..., :3])[:-9], "the EXR cannot be read"),
    ("x.exr", exr(FLOATS[..., :3]), "which a 2D image of rgba8 cannot hold"),
    ("x.npz", npz(a=LEVELS, b=LEVELS), "give one of these as `array`: a, b"),
    ("x.npz", npz(x=LEVELS)[:-30], "cut off"),
    ("x.npz", npz(x=np.zeros(1 << 20)), "more than its shape can fill"),
    ("x.raw", bytes(25), "has 25 bytes, but x has 24"),
], ids=range(9))
def test_a_bad_file_is_refused(tmp_path, name, contents, message):
    resources = {"y": buffer("uint32", 64), "x": image("rgba8", 2, 3, **{"from": name})}
    error = refusal(tmp_path, {**SHADER, name: contents}, resources, bind={"y": "y"})
    assert "resources.x.from: " in error and name in error and message in error
