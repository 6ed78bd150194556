"""Measures how long a made-up history takes to become a dashboard, and to open.

Usage: python3 tests/cli/measure_dashboard.py FOLDER REPORTS idle|busy
The reports, of 1,000 results each, are made in FOLDER unless they are there already.
"busy" keeps another core spinning meanwhile.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import sample_reports as samples
from browser import Browser
from conftest import Kbench


@contextmanager
def other_core(busy):
    spinner = subprocess.Popen(["sh", "-c", "while :; do :; done" if busy else ":"])
    try:
        yield
    finally:
        spinner.kill()
        spinner.wait()


def convert(files, page):
    """Seconds and peak megabytes."""
    command = ["time", "-f", "%e %M", Kbench().path, "report", *files, "--output", page]
    seconds, kilobytes = subprocess.run(command, check=True, capture_output=True).stderr.split()
    return float(seconds), int(kilobytes) * 1024 / 1e6


def seconds_to_open(page):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        start = time.monotonic()
        browser.open(page)
        browser.await_paint()
        seconds = time.monotonic() - start
        assert not browser.errors()
        assert "lasting step" in browser.text("#changes")
        browser.close()
    return seconds


def main(folder, count, load):
    runs = int(count)
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = [Path(folder, f"report-{number}.json") for number in range(runs)]
    if not files[-1].exists():
        samples.save(samples.history(runs, 1000, lambda run, i: 1 + (run > 100 > i) / 4), folder)
    page = Path(folder, "index.html")
    with other_core(busy=load == "busy"):
        seconds, megabytes = convert(files, page)
        print(f"{runs} reports, other core {load}: {seconds:.2f} s, {megabytes:.0f} MB to convert")
        print(f"{page.stat().st_size / 1e6:.1f} MB of HTML, {seconds_to_open(page):.2f} s to open")


if __name__ == "__main__":
    main(*sys.argv[1:])
