"""Help, the man page and completion."""

import re
import subprocess

import pytest


@pytest.fixture(scope="module")
def commands(kbench):
    listing = kbench("--help").stdout.split("Commands:")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+)", listing, re.MULTILINE)


def options_of(kbench, command):
    return re.findall(r"^  (--[\w-]+)", kbench(command, "--help").stdout, re.MULTILINE)


def test_version(kbench):
    assert re.fullmatch(r"kbench \d+\.\d+\.\d+\n", kbench("--version").stdout)


def test_each_command_has_examples(kbench, commands):
    assert {"run", "verify", "list", "golden", "tune", "gate", "compare", "report"} < set(commands)
    for command in commands:
        text = kbench(command, "--help").stdout
        assert f"Examples:\n  kbench {command}" in text
        assert text == kbench("help", command).stdout


def test_the_man_page_and_the_docs_have_every_option(kbench, commands, root):
    man = kbench("help", "--man").stdout.replace("\\-", "-")
    docs = "".join(page.read_text() for page in (root / "docs").glob("*.md"))
    for command in commands:
        for option in options_of(kbench, command):
            assert option in man.split(f".SS kbench {command}")[1].split(".SS")[0]
            assert option in docs


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("kbench ve", "verify"),
        ("kbench gate --thr", "--threshold"),
        ("kbench run --op sqrt,nan", "sqrt,nan_to_num"),
        ("kbench run --dtype c", "c64 c128"),
        ("kbench run --input x", ""),
    ],
)
def test_completion(kbench, words, offered):
    script = kbench("help", "--bash-completion").stdout
    script += f"COMP_WORDS=({words}) COMP_CWORD={words.count(' ')}; _kbench; echo ${{COMPREPLY[*]}}"
    assert subprocess.check_output(["bash", "-c", script], text=True).strip() == offered
