#!/usr/bin/env bash
# Usage: [PYTHON=python3] [KBENCH=kbench] examples/numpy/verify.sh [OPTION...]
# Wraps the inner loops of that Python's NumPy as ./libnumpy.so, and runs `kbench verify` on it.
# The Python needs its headers and a shared libpython.
set -euo pipefail

here=$(dirname "$0")
ask() {
    "${PYTHON:-python3}" -c "import numpy, sys, sysconfig; print($1)"
}

library=$(ask 'sysconfig.get_config_var("LIBDIR")')
"${CC:-cc}" -O1 -shared -fPIC "$here/loops.c" -o ./libnumpy.so -I"$here/../../include" \
    -I"$(ask 'sysconfig.get_path("include")')" -I"$(ask 'numpy.get_include()')" \
    -DPYTHON_EXECUTABLE="\"$(ask sys.executable)\"" -L"$library" -Wl,-rpath,"$library" \
    -lpython"$(ask 'sysconfig.get_config_var("LDVERSION")')" -Wl,-z,nodelete

echo "NumPy $(ask numpy.__version__)" >&2
OPENBLAS_NUM_THREADS=1 exec "${KBENCH:-kbench}" verify --plugin ./libnumpy.so "$@"
