"""Where the benchmark finds kbench, and keeps what it compiles."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
BUILD = ROOT / "build"
WORK = BUILD / "peers"
