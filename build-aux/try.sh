#!/bin/sh
# Usage: try.sh example|check [CONFIGURE_OPTION...]
#
# Installs the Debian or Ubuntu packages that are missing, and builds c2cuda in build/.  Then runs
# each of doc/examples with and without the plugin, or runs all the tests.
set -eu

top=$(cd "$(dirname "$0")/.." && pwd)
build=$top/build
# shellcheck source=build-aux/packages.sh
. "$top/build-aux/packages.sh"

major_version() {
    $CC -dumpversion | cut -d . -f 1
}

# Set CC, unless the caller has, to a GCC that is new enough.
install_toolchain() {
    install_missing gcc libc6-dev make autoconf automake libtool libisl-dev libgmp-dev \
        libjansson-dev
    if [ -z "${CC:-}" ]; then
        CC=gcc
        [ "$(major_version)" -ge 12 ] || CC=gcc-12
    fi
    case $CC in gcc-[0-9]*) install_missing "$CC" ;; esac
    if [ ! -f "$($CC -print-file-name=plugin)/include/gcc-plugin.h" ]; then
        install_missing "gcc-$(major_version)-plugin-dev"
    fi
    # GCC's own C++ compiler, which nvcc needs too.
    [ -n "${CXX:-}" ] || install_missing "g++-$(major_version)"
}

# Run a command, and show its output only if it fails.
quietly() {
    "$@" >"$build/try.log" 2>&1 || {
        tail -n 40 "$build/try.log" >&2
        exit 1
    }
}

build_c2cuda() {
    echo "Building c2cuda in $build, which takes a few minutes"
    mkdir -p "$build"
    cd "$build"
    [ -f "$top/configure" ] || quietly autoreconf -i "$top"
    if [ ! -f Makefile ] || [ $# -gt 0 ]; then
        quietly ../configure CC="$CC" "$@"
    fi
    quietly make -j "$(nproc)"
}

run_example() {
    program=$build/examples/$(basename "$1" .c)
    mkdir -p "$build/examples"
    printf '\nVerdicts on %s:\n' "$1"
    $CC -O2 "$1" -o "$program-plain" -lm
    $CC -O2 "$1" -o "$program-c2cuda" -lm -fplugin="$build/.libs/c2cuda.so" \
        -fopt-info-loop-optimized-missed=stdout | grep -E ': (optimized|missed): +loop over'
    echo
    for variant in plain c2cuda; do
        "$program-$variant" >"$program-$variant.answer" 2>"$program-$variant.time"
        printf '%-8s%10s   %s\n' $variant "$(cat "$program-$variant.time")" \
            "$(cat "$program-$variant.answer")"
    done
    if ! cmp -s "$program-plain.answer" "$program-c2cuda.answer"; then
        echo "The answers differ." >&2
        exit 1
    fi
    echo "The answers agree."
}

action=${1:-}
case $action in
example | check) shift ;;
*)
    echo "usage: $0 example|check [CONFIGURE_OPTION...]" >&2
    exit 2
    ;;
esac

install_toolchain
if [ "$action" = check ]; then
    install_missing dejagnu
    install_optional_for_tests
    for tool in pkg-config cmake; do
        command -v $tool >/dev/null || install_missing $tool
    done
    build_c2cuda "$@"
    exec make -s -j "$(nproc)" check
fi
build_c2cuda "$@"
cd "$top"
for example in doc/examples/*.c; do
    run_example "$example"
done
