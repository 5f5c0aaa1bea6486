#!/bin/sh
# Usage: run.sh [--small]
#
# Runs c2cuda's prebuilt tests on CUDA, and then bench.sh.  It needs x86-64 Linux and the NVIDIA
# driver.  --small runs the benchmarks at their small size, which a simulator can manage.
#
# Each line of "runs" reads PROGRAM|PLACE|STATUS|ARGUMENTS|VARIABLES.  PLACE is cuda if a region
# must run there, and STATUS is the exit status to expect.  lib/ holds libc2cuda, and unchanged
# copies of the build machine's GNU C library, libgcc and libgomp, each under its own licence.
set -u

case ${1:-} in
'' | --small) ;;
*)
    echo "usage: $0 [--small]" >&2
    exit 2
    ;;
esac

cd "$(dirname "$0")" || exit
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
passed=0
failed=0
on_cuda=0

# Run the current line's PROGRAM, built plain or for the target $1.  Its status ends its output.
execute() {
    program=bin/$name
    [ "$1" != plain ] || program=$program.plain
    rm -f "$scratch/profile"
    # shellcheck disable=SC2086 # Both are lists of words.
    env C2CUDA_TARGET="$1" C2CUDA_PROFILE="$scratch/profile" $variables "$program" $arguments \
        </dev/null >"$scratch/$1.out" 2>"$scratch/$1.err"
    echo "status $?" >>"$scratch/$1.out"
}

ran_on() {
    grep -qs "\"$1\": *[1-9]" "$scratch/profile"
}

fail() {
    failed=$((failed + 1))
    echo "FAIL: $name${arguments:+ $arguments} on $1: $2"
    head -n 5 "$scratch/$1.err"
    return 1
}

same_answer() {
    awk -v regrouped="$(cat "bin/$name.regrouped")" -f same-answer.awk "$scratch/plain.out" \
        "$scratch/$1.out"
}

# Run on the target $1, and hold that against the last plain run.
check() {
    execute "$1"
    if ! tail -n 1 "$scratch/plain.out" | grep -q "status $status\$"; then
        fail plain "it ended with $(tail -n 1 "$scratch/plain.out")"
    elif ! same_answer "$1"; then
        fail "$1" "the answer is not the plain build's"
    elif [ "$place" = cuda ] && ! ran_on "$1"; then
        fail "$1" "it ran elsewhere: $(grep -os '"reasons".*' "$scratch/profile" | head -n 1)"
    else
        passed=$((passed + 1))
    fi
}

run_tests() {
    while IFS='|' read -r name place status arguments variables; do
        execute plain
        if check cuda && ran_on cuda; then
            on_cuda=$((on_cuda + 1))
        fi
    done <runs
    echo "Tests: $passed right, of which $on_cuda ran on CUDA."
}

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null
run_tests
echo
./bench.sh "$@" || failed=$((failed + 1))
echo "$passed passed, $failed failed"
[ $failed -eq 0 ] && [ $on_cuda -gt 0 ]
