"""Thins a compilation database for clang-tidy, which checks a file once for each of its entries.

Kernel sources are compiled for every instruction set and dtype. This keeps one entry for each
file, and then just enough others for every -D and -m option to be seen with some file.
Sources for the other architecture have no entry, so they borrow that of their twin, with a target.
"""

import json
import platform
import shlex
import sys
from pathlib import Path


def for_other_architecture(entry: dict[str, str]) -> dict[str, str]:
    own = platform.machine()
    other = "aarch64" if own == "x86_64" else "x86_64"
    moved = {key: text.replace(f"/arch/{own}/", f"/arch/{other}/") for key, text in entry.items()}
    moved["command"] += f" --target={other}-linux-gnu"
    return moved


def main(source: str, destination: str) -> None:
    kept = []
    seen: set[str] = set()
    for entry in json.loads(Path(source).read_text()):
        options = [word for word in shlex.split(entry["command"]) if word[:2] in ("-D", "-m")]
        traits = {entry["file"], *options}
        if not traits <= seen:
            kept.append(entry)
            seen |= traits
    kept += [
        for_other_architecture(entry)
        for entry in kept
        if f"/arch/{platform.machine()}/" in entry["file"]
    ]
    Path(destination).write_text(json.dumps(kept))


if __name__ == "__main__":
    main(*sys.argv[1:])
