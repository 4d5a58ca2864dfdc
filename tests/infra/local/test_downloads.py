import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from talentloop.infra.local.downloads import fetch_maven
from talentloop.schemas.errors import Unavailable

JAR = b"a small jar"
SHA256 = hashlib.sha256(JAR).hexdigest()
NAME = "com.example:thing:1.0:jar"


@pytest.fixture
def mirror(tmp_path):
    folder = tmp_path / "mirror/com/example/thing/1.0"
    folder.mkdir(parents=True)
    (folder / "thing-1.0.jar").write_bytes(JAR)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    ) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def test_a_truncated_file_is_fetched_again(mirror, tmp_path):
    fetch_maven(NAME, SHA256, tmp_path / "cache", mirror).write_bytes(JAR[:3])
    assert fetch_maven(NAME, SHA256, tmp_path / "cache", mirror).read_bytes() == JAR


def test_a_file_with_another_checksum_is_refused_and_not_kept(mirror, tmp_path):
    with pytest.raises(Unavailable, match=f"its SHA-256 is {SHA256}, not 0000"):
        fetch_maven(NAME, "0" * 64, tmp_path / "cache", mirror)
    assert not list((tmp_path / "cache").rglob("*.jar"))


def test_a_missing_file_names_the_setting_for_a_mirror(mirror, tmp_path):
    with pytest.raises(Unavailable, match=r"local\.maven_repository"):
        fetch_maven("com.example:absent:1.0:jar", SHA256, tmp_path / "cache", mirror)
