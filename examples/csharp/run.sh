#!/usr/bin/env bash
# Usage: [KBENCH=kbench] [DOTNET_ROOT=...] examples/csharp/run.sh [OPTION OF VERIFY...]
# Builds Kernels.cs in the current folder, with its bug and without. Finds the bug, and times the fix.
# It needs the .NET SDK, 8 or later, and nothing from NuGet.
set -euo pipefail
here=$(dirname "$0")
kbench=${KBENCH:-kbench}
dotnet=${DOTNET_ROOT:-$(dirname "$(readlink -f "$(command -v dotnet)")")}
hostfxr=$(find "$dotnet/host/fxr" -name libhostfxr.so | sort -V | tail -n 1)
header=$(find "$dotnet/packs" -name hostfxr.h | sort -V | tail -n 1)
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_NOLOGO=1

# The name, in capitals, is defined for #if. An empty folder stands in for NuGet.
build() {
    mkdir -p "$1/packages"
    "$dotnet/dotnet" build "$here/Kernels.csproj" --configuration Release --verbosity quiet \
        --disable-build-servers --source "$PWD/$1/packages" --artifacts-path "$PWD/$1" \
        -p:OutDir="$PWD/$1/" -p:DefineConstants="${1^^}"
    "${CC:-cc}" -shared -fPIC "$here/host.c" -o "lib$1.so" -DASSEMBLY="\"$PWD/$1/Kernels\"" \
        -I"${header%/*}" "$hostfxr" -Wl,-rpath,"${hostfxr%/*}"
}
build planted
build fixed

status=0
"$kbench" verify --plugin ./libplanted.so "$@" || status=$?
((status == 1)) || exit 1 # 1 means that a kernel is wrong
"$kbench" verify --plugin ./libfixed.so "$@"
"$kbench" run --plugin ./libfixed.so --size 100k --stride 1
