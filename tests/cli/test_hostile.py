"""Full disks, closed pipes, Ctrl-C, small machines: nothing is lost and nothing is left behind."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

SMALL = ("--case", "negative/f32/n:5000")
WRITERS = {
    "run --json": ("run", "--no-time", *SMALL, "--json", "kept"),
    "run --output": ("run", "--no-time", *SMALL, "--output", "kept"),
    "verify": ("verify", *SMALL, "--json", "kept"),
    "report": ("report", "../report.json", "--format", "html", "--output", "kept"),
    "golden": ("golden", "update", "--op", "floor", "--golden", "."),
}


@pytest.fixture
def kept(kbench):
    """An old output, alone in the current folder."""
    kbench("run", "--no-time", *SMALL, "--json", "report.json")
    os.mkdir("work")
    os.chdir("work")
    Path("kept").write_text("old")


def assert_untouched():
    assert os.listdir() == ["kept"]
    assert Path("kept").read_text() == "old"


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


@pytest.mark.parametrize("command", WRITERS.values(), ids=WRITERS)
def test_a_write_that_fails_midway(kbench, kept, command):
    if os.environ.get("KBENCH_INSTRUMENTED") and not os.environ.get("KBENCH_SANITIZED"):
        pytest.skip("the size limit would also cut short the coverage counts")
    assert "cannot write" in kbench.refuses(
        *command, preexec_fn=limited(resource.RLIMIT_FSIZE, 500)
    )
    assert_untouched()


@pytest.mark.parametrize("command", [("list",), ("run", *SMALL, "--json", "-")])
def test_a_full_standard_output(kbench, command):
    with open("/dev/full", "w") as full:
        done = kbench(*command, code=2, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert "No space left" in done.stderr


def test_a_closed_pipe_ends_a_run_quietly(kbench, kept):
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"capture_output": False, "stdout": writing, "stderr": subprocess.PIPE}
    assert kbench("run", "--json", "kept", code=-signal.SIGPIPE, **streams).stderr == ""
    assert_untouched()


def test_an_output_keeps_its_link_and_permissions(kbench, kept):
    os.chmod("kept", 0o600)
    os.symlink("kept", "link")
    kbench("run", "--no-time", *SMALL, "--json", "link")
    assert Path("link").is_symlink()
    assert json.loads(Path("kept").read_text())["format"] == "kbench-report"
    assert os.stat("kept").st_mode & 0o777 == 0o600


def living_in_session(session):
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, _, owner = stat.read_text().rpartition(")")[2].split()[:4]
        except OSError:
            continue
        if int(owner) == session and state != "Z":
            members.append(stat.parent.name)
    return members


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("command", "forks"),
    [
        ("run --time 100 --json kept", False),
        ("verify --exhaustive --json kept", True),
        ("gate --base {library} --head {library} --json kept", True),
        ("tune --expr sqrt(x)+{unique} --dtype f32 --emit kept", True),
        ("report - --format json --output kept", False),
    ],
)
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_interrupting(kbench, kept, command, forks, stop):
    words = command.format(library=kbench.library, unique=int(stop)).split()
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(
        [kbench.path, *words],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **streams,
    ) as process:
        time.sleep(0.2)
        wait_until(lambda: len(living_in_session(process.pid)) > forks)
        process.send_signal(stop)
        assert process.wait(60) == -stop
    wait_until(lambda: not living_in_session(process.pid))
    assert_untouched()


def test_two_runs_write_one_file(kbench):
    command = [kbench.path, "run", "--no-time", "--op", "abs", "--size", "9", "--json", "r.json"]
    runs = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    assert os.listdir() == ["r.json"]
    assert json.loads(Path("r.json").read_text())["results"]


def test_one_core_and_no_home(kbench):
    core = min(os.sched_getaffinity(0))
    options = {"preexec_fn": lambda: os.sched_setaffinity(0, {core}), "env": {"HOME": "/proc"}}
    report = kbench.report("verify", "--quick", "--op", "floor", "--dtype", "f32", **options)
    assert report["machine"]["cores"] == 1


def test_a_memory_cap(kbench):
    if os.environ.get("KBENCH_SANITIZED"):
        pytest.skip("AddressSanitizer reserves more address space than the cap")
    capped = {"preexec_fn": limited(resource.RLIMIT_AS, 1 << 30)}
    assert "there is 1.07 GB" in kbench.refuses("run", "--case", "abs/f64/n:100M", **capped)
    kbench("run", "--no-time", "--case", "abs/f32/n:16M", **capped)
    assert "skipped" in kbench("verify", "--op", "floor", "--dtype", "f32", **capped).stdout
