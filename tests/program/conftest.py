import shutil
import subprocess

import pytest

from support import BUILD


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The tarball, unpacked."""
    folder = tmp_path_factory.mktemp("tarball")
    subprocess.run(["cpack", "--config", BUILD / "CPackConfig.cmake", "-G", "TGZ", "-B", folder], check=True, capture_output=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "with space")
    return next((folder / "with space").iterdir())
