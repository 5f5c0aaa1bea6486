#!/bin/sh
# Usage: run.sh [--small]
#
# Runs c2cuda's prebuilt tests on CUDA, and then times the workloads.  It needs x86-64 Linux and the
# NVIDIA driver.  --small times the workloads at their small size, which a simulator can manage.
#
# Each line of "runs" reads PROGRAM|PLACE|STATUS|ARGUMENTS|VARIABLES.  PLACE is cuda if a region
# must run there, and STATUS is the exit status to expect.  lib/ holds libc2cuda, and unchanged
# copies of the build machine's GNU C library, libgcc and libgomp, each under its own licence.
set -u

case ${1:-} in
'') size= ;;
--small) size=small ;;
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

# The lines "value NAME NUMBER" with a name in PROGRAM.regrouped hold sums that the program lets be
# regrouped.  At full size, with hundreds of millions of terms, they agree to 1 in 10^8.
same_answer() {
    awk -v regrouped=" $(cat "bin/$name.regrouped") " '
        NR == FNR { wanted[++lines] = $0; next }
        { seen++ }
        ($0 "") == (wanted[seen] "") { next }
        {
            split(wanted[seen], want)
            if ($1 != "value" || want[1] != "value" || $2 != want[2] || $3 !~ /^-?[0-9]/ ||
                !index(regrouped, " " $2 " ") || ($3 - want[3]) ^ 2 > (1e-8 * want[3]) ^ 2)
                differs = 1
        }
        END { exit differs || seen != lines }' "$scratch/plain.out" "$scratch/$1.out"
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

seconds() {
    sed -n 's/^time //p' "$scratch/$1.err"
}

# Set CELL to the time on the target $1.
measure() {
    if ! check "$1"; then
        cell=failed
    elif ran_on "$1"; then
        cell=$(seconds "$1")
    else
        cell=-
    fi
}

time_workloads() {
    echo
    echo "Seconds in one run of each workload's region; cuda includes start-up and copies."
    echo "A dash means that the region did not run on that target."
    printf '%-16s%12s%12s%12s\n' workload plain cpu cuda
    grep '^workloads-' runs | cut -d '|' -f 1-3 | uniq >"$scratch/workloads"
    arguments=$size
    variables=
    while IFS='|' read -r name place status; do
        execute plain
        measure cpu
        cpu=$cell
        measure cuda
        printf '%-16s%12s%12s%12s\n' "${name#workloads-}" "$(seconds plain)" "$cpu" "$cell"
    done <"$scratch/workloads"
}

nvidia-smi --query-gpu=name,driver_version --format=csv,noheader 2>/dev/null
run_tests
time_workloads
echo
echo "$passed passed, $failed failed"
[ $failed -eq 0 ] && [ $on_cuda -gt 0 ]
