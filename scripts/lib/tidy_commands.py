"""Thins a compilation database for clang-tidy, which checks a file once for each of its entries.

Kernel sources are compiled for every instruction set and dtype. This keeps one entry for each
file, and then just enough others for every -D and -m option to be seen with some file.
"""

import json
import shlex
import sys
from pathlib import Path


def main(source: str, destination: str) -> None:
    kept = []
    seen: set[str] = set()
    for entry in json.loads(Path(source).read_text()):
        options = [word for word in shlex.split(entry["command"]) if word[:2] in ("-D", "-m")]
        traits = {entry["file"], *options}
        if not traits <= seen:
            kept.append(entry)
            seen |= traits
    Path(destination).write_text(json.dumps(kept))


if __name__ == "__main__":
    main(*sys.argv[1:])
