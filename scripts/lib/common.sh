# Sourced by every script here: messages, system packages, conda environments and builds.
# All of it talks on standard error, so that a script's standard output is its result alone.
# shellcheck shell=bash
set -Eeuo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_packages=(gcc libc6-dev cmake ninja-build pkg-config libsimde-dev libxxhash-dev libcjson-dev
    libzydis-dev libmpfr-dev libdw-dev
    libjs-chart.js)
# shellcheck disable=SC2034 # read by the scripts that source this file
test_packages=(libcmocka-dev)
# shellcheck disable=SC2034
survey_packages=(python3 libvolk2-dev libsleef-dev libopenblas-dev libblas3)

say() {
    echo "${0##*/}: $*" >&2
}

die() {
    say "$@"
    exit 2
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        die "there is no sudo here; run this as root first: $*"
    fi
}

# one_at_a_time NAME COMMAND... lets two scripts start at once.
one_at_a_time() {
    mkdir -p "$root/build"
    (
        flock 9
        "${@:2}"
    ) 9>"$root/build/.$1.lock"
}

# Installs whichever of the named Debian packages are missing. Without apt, it names them if a
# later step fails.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        needed_packages+=" $*"
        trap 'say "install your equivalents of these Debian packages:$needed_packages"' ERR
        return
    fi
    one_at_a_time apt install_missing "$@"
}

install_missing() {
    local states package missing=()
    # dpkg-query fails when it has never seen one of the names.
    states=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
    for package; do
        [[ $'\n'$states == *$'\n'"$package installed"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    {
        # One unreachable third-party source should not stop the install.
        as_root sh -c "apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq \
-o DPkg::Lock::Timeout=300 install --no-install-recommends ${missing[*]}"
    } </dev/null >&2
}

# conda_environment NAME SPEC... prints the prefix of an environment with those packages.
conda_environment() {
    one_at_a_time conda make_environment "$@"
}

make_environment() {
    local prefix=$root/build/conda/$1
    shift
    if [[ $(cat "$prefix/specs" 2>/dev/null) != "$*" ]]; then
        command -v micromamba >/dev/null ||
            die "micromamba is needed to install $* from conda-forge"
        say "installing $* into $prefix"
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --override-channels \
            --channel conda-forge "$@" </dev/null >&2 || die "micromamba failed"
        echo "$*" >"$prefix/specs"
    fi
    echo "$prefix"
}

# Prints the prefix that holds NumPy 2, ml_dtypes and the linters that Debian lacks.
tools_prefix() {
    if [[ ${KBENCH_TOOLS:-} ]]; then
        echo "$KBENCH_TOOLS"
    else
        conda_environment tools python=3.12 numpy=2 ml_dtypes=0.5 ruff=0.16 mypy=1.20 \
            actionlint=1.7 biome=2.4
    fi
}

# Brings the named targets in build/ up to date.
build_default() {
    install_packages "${build_packages[@]}"
    one_at_a_time default build_targets "$@" >&2
}

build_targets() {
    cd "$root"
    [[ -e build/cmake_install.cmake ]] || cmake --preset default
    cmake --build build --target "$@" | sed -u '/no work to do/d; /Re-checking globbed/d'
}
