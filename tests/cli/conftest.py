"""Fixtures for tests that use the kbench binary as a user would. CTest sets KBENCH."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from browser import Browser
from sample_reports import save

ROOT = Path(__file__).resolve().parents[2]


class Kbench:
    def __init__(self):
        self.path = Path(os.environ.get("KBENCH", ROOT / "build" / "kbench")).resolve()
        self.library = self.path.with_name("libkbench.so")

    def __call__(self, *args, code=0, **options):
        """Runs a command and checks its exit code, unless that is None."""
        options = {"capture_output": True, "text": True, "timeout": 600, **options}
        done = subprocess.run([self.path, *map(str, args)], check=False, **options)
        assert code is None or done.returncode == code, f"{done.stdout}\n{done.stderr}"
        return done

    def report(self, *args, code=0, **options):
        return json.loads(self(*args, "--json", "-", code=code, **options).stdout)

    def refuses(self, *args, **options):
        """Expects exit 2 and one line, which it returns."""
        lines = self(*args, code=2, **options).stderr.splitlines()
        assert len(lines) == 1, lines
        return lines[0]


@pytest.fixture(scope="session")
def kbench():
    return Kbench()


@pytest.fixture(scope="session")
def root():
    return ROOT


def link_compiled_code(source, destination):
    for entry in source.glob("*.so"):
        with contextlib.suppress(OSError):  # another session got there first
            if time.time() - entry.stat().st_mtime > 24 * 3600:
                entry.unlink()
            else:
                os.link(entry, destination / entry.name)


@pytest.fixture(scope="session", autouse=True)
def private_cache():
    """Tuned winners stay in one session. Compiled code is named by its hash, so it is passed on."""
    shared = ROOT / "build" / "test-cache"
    shared.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="test-cache.", dir=shared.parent) as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        own = Path(folder, "kbench")
        own.mkdir(0o700)
        link_compiled_code(shared, own)
        yield
        link_compiled_code(own, shared)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def show(kbench, browser):
    """Opens the reports' dashboard, which must then have no error and fetch nothing."""

    def show(*reports, **view):
        kbench("report", *save(reports), "--output", "index.html")
        browser.open("index.html", **view)
        return browser

    yield show
    assert not browser.errors()
    requests = [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")]
    page = Path("index.html").resolve().as_uri()
    assert {url for url in requests if not url.startswith("data:")} == {page}
