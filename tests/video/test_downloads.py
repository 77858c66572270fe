"""Downloads, through the real pip, from a folder that stands in for the package index."""

import hashlib
import zipfile

import pytest

from kinegrade.core.errors import KinegradeError
from kinegrade.io import downloads
from kinegrade.io.downloads import Wheel, fetch

WHEEL = Wheel("maker==1.0", {"maker/net.bin": hashlib.sha256(b"weights").hexdigest()})


@pytest.fixture
def publish(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.delenv("KINEGRADE_WEIGHTS", raising=False)
    monkeypatch.setattr(downloads.platformdirs, "user_cache_path", lambda name: tmp_path / "cache")

    def publish(content):
        with zipfile.ZipFile(tmp_path / "maker-1.0-py3-none-any.whl", "w") as wheel:
            wheel.writestr("maker/net.bin", content)
            wheel.writestr(
                "maker-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: maker\nVersion: 1.0\n"
            )
            wheel.writestr("maker-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")

    return publish


def test_a_damaged_copy_is_replaced_and_then_nothing_more_is_fetched(tmp_path, publish):
    publish(b"weights")
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/net.bin").write_bytes(b"wei")
    assert fetch(WHEEL)["net.bin"].read_bytes() == b"weights"
    publish(b"never read")
    assert fetch(WHEEL) == {"net.bin": tmp_path / "cache/net.bin"}


def test_a_prepared_folder_serves_an_offline_machine(tmp_path, publish, monkeypatch):
    publish(b"weights")
    fetch(WHEEL, tmp_path / "stick")
    next(tmp_path.glob("*.whl")).unlink()
    with pytest.raises(KinegradeError, match=r"Could not download maker==1\.0.*KINEGRADE_WEIGHTS"):
        fetch(WHEEL)
    monkeypatch.setenv("KINEGRADE_WEIGHTS", str(tmp_path / "stick"))
    assert fetch(WHEEL) == {"net.bin": tmp_path / "stick/net.bin"}


def test_an_altered_download_is_not_kept(tmp_path, publish):
    publish(b"altered")
    with pytest.raises(KinegradeError, match="not the file its makers published"):
        fetch(WHEEL)
    assert not (tmp_path / "cache").exists()
