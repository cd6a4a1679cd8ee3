"""The tarball runs on a machine that has nothing but a Vulkan driver and the C and C++ runtimes."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, summary
from workloads import scale

RUNTIMES = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z))\.so")


def libraries_of(program):
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    return [Path(path) for path in re.findall(r"(?:=> |^\s+)(/.*) \(0x", listing, re.MULTILINE)]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", folder], check=True, capture_output=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "with space")
    return next((folder / "with space").iterdir())


def test_it_has_the_files_that_the_other_tests_run(unpacked, installed):
    packed, copied = ({(path.relative_to(folder), path.lstat().st_mode) for path in folder.rglob("*")} for folder in (unpacked, installed))
    assert packed == copied and len(packed) > 100


def test_it_runs_where_the_libraries_of_its_build_cannot_be_seen(unpacked, tmp_path):
    manifest = min(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    driver = Path(json.loads(manifest.read_text())["ICD"]["library_path"])
    if not driver.is_absolute():
        driver = next(Path("/usr/lib").glob(f"*/{driver}"))
    runtimes = [path for path in libraries_of(unpacked / "bin/pyrobench") if RUNTIMES.match(path.name)]
    for path in {manifest, driver, *libraries_of(driver), *runtimes}:
        (tmp_path / path.relative_to("/")).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / path.relative_to("/"))
    for name in ("proc", "dev", "tmp"):
        (tmp_path / name).mkdir()
    shutil.copytree(unpacked, tmp_path / "opt", symlinks=True)
    scale(tmp_path / "job")
    assert not list(tmp_path.glob("usr/**/libvulkan.so*"))

    script = 'mount --rbind /proc proc && mount --rbind /dev dev && exec unshare --root=. /opt/bin/pyrobench run /job/s.json --out /job/run'
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    result = subprocess.run(["unshare", "--mount", *as_root, "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True,
                            env={"PATH": os.environ["PATH"]})
    assert result.returncode == 0, result.stderr
    assert summary(tmp_path / "job/run")["default"]["check"] == "pass"
