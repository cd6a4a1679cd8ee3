import shutil
import subprocess
import tarfile

import pytest

from support import BUILD, LONG, SOURCE


def pytest_configure(config):
    config.addinivalue_line("markers", "long: only `scripts/test --long` runs it")
    if not LONG:
        config.option.markexpr = config.option.markexpr or "not long"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The tarball, unpacked."""
    folder = tmp_path_factory.mktemp("tarball")
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", folder], check=True, capture_output=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "with space")
    return next((folder / "with space").iterdir())


@pytest.fixture(scope="module")
def h100(tmp_path_factory):
    """Eight unchanged runs from an H100, and two with a slowed kernel."""
    folder = tmp_path_factory.mktemp("h100")
    with tarfile.open(SOURCE / "tests/data/h100-nights.tar.xz") as archive:
        archive.extractall(folder)
    return sorted(folder.glob("unchanged-*")), sorted(folder.glob("slowed-*"))
