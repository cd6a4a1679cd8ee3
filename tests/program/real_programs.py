"""What scripts/test-drivers captures: programs that are too large for scripts/test, and what needs a current lavapipe."""

import subprocess

import pytest

from captures import GUEST, captured_unchanged, filtering, share_that_passes
from support import BUILD, SOURCE

NEW_LAVAPIPE = {"VK_DRIVER_FILES": str(next(BUILD.glob("drivers/lavapipe/share/vulkan/icd.d/*.json")))}


def test_ggml(tmp_path):
    ggml = BUILD / "drivers/ggml"
    subprocess.run(["cc", SOURCE / "tests/guest/ggml_layer.c", f"-I{ggml}/include", f"-L{ggml}/lib", "-lggml-base", "-lggml-vulkan",
                    f"-Wl,-rpath,{ggml}/lib,--allow-shlib-undefined", "-o", tmp_path / "layer"], check=True)
    found = captured_unchanged(tmp_path / "shot", tmp_path / "layer", "256", "32", "10", env={"GGML_VK_VISIBLE_DEVICES": "0"})
    assert share_that_passes(found) >= 90


@pytest.mark.parametrize("filters", ["nlmeans_vulkan=r=3:p=3", "gblur_vulkan,scale_vulkan=64:48"])
def test_ffmpeg_9(tmp_path, filters):
    assert share_that_passes(captured_unchanged(tmp_path, *filtering(BUILD / "drivers/ffmpeg/bin/ffmpeg", filters), env=NEW_LAVAPIPE)) >= 90


# With Vulkan 1.3, the driver has functions that the program must not get, and that an older loader has never heard of.
@pytest.mark.parametrize("scene, settings", [("shader_object", {"MINOR": "4", "SHADER_OBJECTS": "1"}), ("secondary", {}), ("images", {})])
def test_the_guest_on_a_current_lavapipe(tmp_path, scene, settings):
    assert [row["check"] for row in captured_unchanged(tmp_path, GUEST, scene, env={**NEW_LAVAPIPE, **settings}).values()] == ["pass"]
