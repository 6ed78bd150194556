#!/usr/bin/env bash
# Usage: [KBENCH=kbench] examples/survey/run.sh volk|sleef|openblas|glibc [OPTION OF VERIFY...]
# Writes the library's manifest in the current folder, and verifies it. scripts/survey does this
# for all four, after installing them.
set -euo pipefail
library=$1
shift

"${PYTHON:-python3}" "$(dirname "$0")/$library.py"
if [[ $library == volk || $library == sleef ]]; then
    "${CC:-cc}" -O1 -ffp-contract=off -fPIC -shared -Wno-deprecated-declarations "$library-shim.c" \
        -o "$library-shim.so" -l"$library" -lquadmath -lm
fi
# Threads would only hide the kernels.
OPENBLAS_NUM_THREADS=1 exec "${KBENCH:-kbench}" verify --manifest "$library.kbench" "$@"
