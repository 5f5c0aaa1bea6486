#!/bin/sh
# Usage: lint.sh BUILD_FOLDER [FILE...]
#
# Runs clang-format, clang-tidy and shellcheck on the FILEs, by default all that git tracks.
# "make check" must have built BUILD_FOLDER.
set -eu

build=$(cd "$1" && pwd)
shift
cd "$(dirname "$0")/.."
# shellcheck source=build-aux/packages.sh
. build-aux/packages.sh
for tool in clang-format clang-tidy shellcheck; do
    command -v $tool >/dev/null || install_missing $tool
done

# Compiler inputs are odd on purpose, and their directives depend on the layout of their lines.
inputs='^testsuite/c2cuda\.((builds|cases|cpu|everyday|gpu|lifting|passes|plugin|report|verify|workloads)/.*\.[ch]|limits/names\.c)$'
files=$(git ls-files -- "$@" | grep -Ev "$inputs" || true)

matching() {
    echo "$files" | grep -E "$1" || true
}

configured() {
    sed -n "s/^$1 = //p" "$build/Makefile"
}

# tidy PATTERN FLAG...
# The analyzer's default budget, 225000 states a function, takes minutes over GCC's inline code.
tidy() {
    pattern=$1
    shift
    matching "$pattern" | xargs -r -P "$(nproc)" -I FILE \
        clang-tidy --quiet FILE -- -fno-caret-diagnostics -I. -I"$build" \
        -Xclang -analyzer-config -Xclang max-nodes=40000 "$@"
}

cuda_include=$(configured CUDA_INCLUDE)
if [ -z "$cuda_include" ]; then
    echo "There is no cuda.h, so the files that include it are left out."
    files=$(echo "$files" | xargs -r grep -L '^#include <cuda.h>' || true)
fi

status=0
echo clang-format
matching '\.(c|cc|cu|h)$' | xargs -r clang-format --dry-run --Werror || status=1
echo shellcheck
matching '\.sh$|^\.ci/run$' | xargs -r shellcheck -x || status=1
echo clang-tidy
tidy '^runtime/.*\.c$' -std=gnu11 -D_GNU_SOURCE || status=1
tidy '^(doc|passes|testsuite)/.*\.c$' -std=gnu11 -idirafter runtime \
    -isystem "${cuda_include:-/usr/include}" || status=1
tidy '^tools/.*\.c$' -std=gnu11 -DC2CUDA_VERSION='"0"' || status=1
tidy '\.cc$' -std=gnu++17 -fno-rtti -DC2CUDA_VERSION=0 \
    -isystem "$(configured GCC_PLUGIN_INCLUDE)" || status=1
exit $status
