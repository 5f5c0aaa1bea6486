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
inputs='^testsuite/c2cuda\.((auto|builds|cases|cpu|everyday|gpu|lifting|omp|passes|plugin|report|rules|verify|workloads)/.*\.[ch]|limits/names\.c)$'
files=$(git ls-files -- "$@" | grep -Ev "$inputs" || true)

matching() {
    echo "$files" | grep -E "$1" || true
}

configured() {
    sed -n "s/^$1 = //p" "$build/Makefile"
}

# tidy FLAG...: check the files that the input names.  $checks amends those of .clang-tidy.
# The analyzer's default budget, 225000 states a function, takes minutes over GCC's inline code.
tidy() {
    xargs -r -P "$(nproc)" -I FILE \
        clang-tidy --quiet --checks="$checks" FILE -- -fno-caret-diagnostics -I. -I"$build" \
        -Xclang -analyzer-config -Xclang max-nodes=40000 "$@"
}

tidy_plugin() {
    tidy -std=gnu++17 -fno-rtti -DC2CUDA_VERSION=0 -DC2CUDA_RULES_FOLDER='""' \
        -isystem "$(configured GCC_PLUGIN_INCLUDE)"
}

# Matching GCC's headers takes seconds, so check the files that the input names in batches.  If one
# fails, as it also may if two of its files share a name, take the files one by one.
tidy_plugin_in_batches() (
    batches=$(mktemp -d)
    trap 'rm -rf "$batches"' EXIT
    cp .clang-tidy "$batches"
    tee "$batches/files" | sed 's|.*|#include "&" // NOLINT(bugprone-suspicious-include)|' |
        split -n "r/$(nproc)" -e --additional-suffix=.cc - "$batches/"
    find "$batches" -name '*.cc' | tidy_plugin >"$batches/findings" 2>&1 && exit
    echo "A batch failed, so its files are taken one by one.  $(grep -m 1 error: "$batches/findings")"
    tidy_plugin <"$batches/files"
)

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
checks=
matching '^runtime/.*\.c$' | tidy -std=gnu11 -D_GNU_SOURCE || status=1
matching '^(doc|passes|testsuite)/.*\.c$' | tidy -std=gnu11 -idirafter runtime \
    -isystem "${cuda_include:-/usr/include}" || status=1
matching '^tools/.*\.c$' | tidy -std=gnu11 -DC2CUDA_VERSION='"0"' -DC2CUDA_LIBDIR='""' || status=1

# These two cannot follow plugin/gcc.h in a batch.
apart='^plugin/(loader|system)\.cc$'
matching "$apart" | tidy_plugin || status=1
checks='-clang-analyzer-*'
matching '\.cc$' | grep -Ev "$apart" | tidy_plugin_in_batches || status=1
# The analyzer and these two checks see only the main file.
checks='-bugprone-*,-cert-*,-performance-*,-readability-*'
checks=$checks,readability-duplicate-include,readability-redundant-preprocessor
matching '\.cc$' | grep -Ev "$apart" | tidy_plugin || status=1
exit $status
