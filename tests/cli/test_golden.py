"""Golden files: updating them, and what verify makes of changed ones."""

import shutil
from pathlib import Path

import pytest

CASE = "floor/f32/n:1000"
UPDATE = ("golden", "update", "--op", "floor")
VERIFY = ("verify", "--quick", "--op", "floor", "--impl", "portable", "--golden", "golden")


@pytest.fixture
def floor(root):
    Path("golden").mkdir()
    return Path(shutil.copy(root / "golden" / "floor.txt", "golden"))


def edit_line(path, change):
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(change(x) if x.endswith(f" {CASE}\n") else x for x in lines))


def flip_digit(line):
    return ("1" if line[0] == "0" else "0") + line[1:]


def test_the_stored_files_are_what_the_reference_gives(kbench, root):
    kbench("golden", "update")
    fresh = {path.name: path.read_text() for path in Path("golden").iterdir()}
    assert fresh == {path.name: path.read_text() for path in (root / "golden").iterdir()}


def test_update_says_what_it_added(kbench, floor):
    whole = floor.read_text()
    edit_line(floor, lambda line: "")
    assert f"added {CASE}\n" in kbench(*UPDATE).stdout
    assert floor.read_text() == whole
    assert "0 added" in kbench(*UPDATE).stdout


CHANGES = {
    "changed": (flip_digit, CASE),
    "stale": (lambda line: line + line.replace("n:1000", "n:1001"), "floor/f32/n:1001"),
    "short": (lambda line: line[1:], CASE),
    "doubled": (lambda line: line + flip_digit(line), CASE),
    "merge conflict": (lambda line: "<<<<<<<\n" + line, "line "),
}


@pytest.mark.parametrize(("change", "named"), CHANGES.values(), ids=CHANGES)
def test_update_loses_nothing_without_force(kbench, floor, change, named):
    whole = floor.read_text()
    edit_line(floor, change)
    edited = floor.read_text()
    done = kbench(*UPDATE, code=1)
    assert named in done.stdout
    assert "--force" in done.stderr
    assert floor.read_text() == edited
    kbench(*UPDATE, "--force")
    assert floor.read_text() == whole


@pytest.mark.parametrize(
    ("change", "named"), [*CHANGES.values(), (lambda line: "", CASE)], ids=[*CHANGES, "missing"]
)
def test_verify_names_a_bad_line(kbench, floor, change, named):
    edit_line(floor, change)
    assert named in kbench(*VERIFY, code=1).stdout


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_text("")])
def test_verify_fails_without_the_file(kbench, floor, lose):
    lose(floor)
    assert "floor.txt" in kbench(*VERIFY, code=1).stdout


def test_a_wrong_hash_gets_no_time(kbench, floor):
    edit_line(floor, flip_digit)
    for result in kbench.report("run", "--case", CASE, "--golden", "golden", code=1)["results"]:
        assert (result["status"], result["golden"]) == ("failed", "mismatch")
        assert "ns" not in result


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: "\n" + text.replace("\n", " \n\n"),
        lambda text: text.replace("  ", "\t").rstrip(),
        str.upper,
    ],
)
def test_files_as_editors_save_them(kbench, floor, resave):
    clean = kbench.report(*VERIFY)["results"]
    floor.write_bytes(resave(floor.read_text()).encode())
    assert kbench.report(*VERIFY)["results"] == clean
    assert "0 added, 0 changed" in kbench(*UPDATE).stdout


def test_a_later_revision_may_have_more_cases(kbench, floor):
    edit_line(floor, CHANGES["stale"][0])
    floor.write_text(floor.read_text().replace("revision=", "revision=99"))
    kbench(*VERIFY)


def test_files_that_cannot_be_read(kbench, floor):
    text = floor.read_text()
    floor.write_text(text.replace("format=1", "format=2"))
    assert "newer" in kbench.refuses(*VERIFY)
    floor.write_text(text, encoding="utf-16")
    assert "UTF-8" in kbench.refuses(*VERIFY)


HYPOT = "expr_a74518e76a30"
ALL_OPS = ("verify", "--quick", "--impl", "portable", "--shard", "1/50", "--golden", "golden")


def test_verify_holds_expressions_to_their_hashes(kbench, root):
    shutil.copytree(root / "golden", "golden")
    path = Path(f"golden/{HYPOT}.txt")
    header, comment, first, *rest = path.read_text().splitlines(keepends=True)
    assert comment == "# sqrt(x*x + y*y)\n"
    path.write_text("".join([header, flip_digit(first), *rest]))
    results = kbench.report(*ALL_OPS, code=1)["results"]
    assert [r["case"] for r in results if r["status"] == "failed"] == [first.split()[1]]


def test_a_folder_from_before_expressions_had_hashes_still_passes(kbench, root):
    shutil.copytree(root / "golden", "golden", ignore=shutil.ignore_patterns("expr_*"))
    kbench(*ALL_OPS)


def test_a_generated_kernel_meets_its_golden_hash(kbench):
    report = kbench.report("run", "--expr", "np.sqrt(x * x + y * y)", "--size", "1k", "--no-time")
    assert {(r["op"], r["golden"]) for r in report["results"]} == {(HYPOT, "match")}


def test_a_folder_of_the_first_revision_still_passes(kbench, root):
    verify = (
        "verify",
        "--quick",
        "--impl",
        "portable",
        "--op",
        "floor,to_f16",
        "--golden",
        "golden",
    )
    shutil.copytree(root / "golden", "golden", ignore=shutil.ignore_patterns("to_*"))
    assert "to_f16.txt is missing" in kbench(*verify, code=1).stdout
    for path in Path("golden").iterdir():
        lines = path.read_text().replace("revision=2", "revision=1").splitlines(keepends=True)
        path.write_text("".join(line for line in lines if "/bf16/" not in line))
    kbench(*verify)
