"""Full disks, closed pipes, Ctrl-C, small machines: nothing is lost and nothing is left behind."""

import json
import os
import re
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


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/stderr", "/dev/fd/1", "/proc/self/fd/2"])
def test_a_report_sent_to_a_log_is_appended(kbench, name):
    Path("log").write_text("old\n")
    with open("log", "a") as log:
        streams = {"capture_output": False, "stdout": log, "stderr": log}
        kbench("run", "--no-time", *SMALL, "--json", name, **streams)
    text = Path("log").read_text()
    assert text.startswith("old\n")
    assert "PASSED on 1 case" in text
    assert "kbench-report" in text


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
        ("compare ../report.json -", False),
    ],
)
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_interrupting(kbench, kept, command, forks, stop):
    words = [word.format(library=kbench.library, unique=int(stop)) for word in command.split()]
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


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run --op abs --size {1..1001} --dtype u8 --stride {1..1000}", "1000000"),
        ("run --op abs --stride 2Ti", "2Ti"),
        ("run --op repeat --chunk 2Ti", "2Ti"),
        ("run --op abs --offset 64", "63"),
        ("run --case abs/u8/n:0..4097", "4096"),
        ("run --seed 18446744073709551616", "cannot hold"),
        ("run --shard 1/1000001", "1000000"),
        ("verify --jobs 1025", "1024"),
        ("run --time 86401", "86400"),
        ("verify --timeout 86401", "86400"),
        ("gate --budget 86401", "86400"),
        ("gate --threshold 1001%", "1000"),
        ("verify --relax ulp=1000000001", "1000000000"),
        ("verify --relax aligned=128", "64"),
        ("verify --golden .", "16777216"),
        ("report big.json", "1000000000"),
    ],
)
def test_input_past_a_limit_is_refused(kbench, command, cause):
    for name, size in [("abs.txt", (16 << 20) + 1), ("big.json", 10**9 + 1)]:
        with open(name, "w") as sparse:
            sparse.truncate(size)
    listed = re.sub(r"{1\.\.(\d+)}", lambda m: ",".join(map(str, range(1, int(m[1]) + 1))), command)
    assert cause in kbench.refuses(*listed.split()).replace(",", "")
