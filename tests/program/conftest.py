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
    """The files of the tarball. test_tarball.py shows that they are the same, and packing them takes seconds."""
    folder = tmp_path_factory.mktemp("installed") / "with space/pyrobench"
    for component in ("program", "libraries"):
        subprocess.run(["cmake", "--install", BUILD, "--prefix", folder, "--component", component], check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def h100(tmp_path_factory):
    """Eight unchanged runs from an H100, and two with a slowed kernel."""
    folder = tmp_path_factory.mktemp("h100")
    with tarfile.open(SOURCE / "tests/data/h100-nights.tar.xz") as archive:
        archive.extractall(folder)
    return sorted(folder.glob("unchanged-*")), sorted(folder.glob("slowed-*"))
