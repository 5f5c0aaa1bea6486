#!/bin/sh
# Hold the plugin's builds of random programs against the plain builds.
#
#   compare.sh PLUGIN FIRST_SEED COUNT [TARGETS [JOBS]]
#
# TARGETS is a list such as cpu,cuda (default: cpu).  The seed selects the optimisation level and
# C2CUDA_ISA.  The status is 0 if all agree, 1 if some differ and 2 on misuse.  Variables:
#   GENERATE     the generator (default: the one in PLUGIN's build folder)
#   FAILURES     where failing programs stay (default: random-failures)
#   GPUSIM_DIR   the simulator's folder; if unset, cuda is a real GPU
#   TIME_LIMIT   seconds for each compilation and run (default: 120)
#   CC, NVCC     the compilers
set -u

usage() {
    echo "usage: $0 PLUGIN FIRST_SEED COUNT [TARGETS [JOBS]]" >&2
    exit 2
}

limited() {
    timeout -k 5 "${TIME_LIMIT:-120}" "$@"
}

# compile OUTPUT FLAG...
compile() {
    output=$1
    shift
    # shellcheck disable=SC2086 # CC may hold arguments.
    limited ${CC:-gcc} "$level" -fchecking=2 "$@" "$folder/program.c" -o "$folder/$output" -lm \
        2>"$folder/$output.log"
}

compile_with_plugin() {
    set -- -fplugin="$plugin" -fopt-info-loop-optimized-missed
    case $targets in
    cpu) set -- "$@" -fplugin-arg-c2cuda-targets=cpu ;;
    *) set -- "$@" -fplugin-arg-c2cuda-arch=sm_80 ${NVCC:+"-fplugin-arg-c2cuda-nvcc=$NVCC"} ;;
    esac
    compile plugin "$@"
}

# fail KIND DETAIL
fail() {
    kept=$failures/seed$seed-$1
    rm -rf "$kept"
    mkdir -p "$failures" && cp -R "$folder" "$kept"
    echo "FAIL seed $seed $level C2CUDA_ISA=$isa: $2; see $kept" | tee "$kept/failure.txt"
    echo "$seed" >>"$work/failed"
}

# Print the first line of the plain build's output that the file $1 lacks, without its hash.
first_difference() {
    diff "$folder/plain.out" "$1" | sed -n 's/^< \(.*\) [0-9a-f]*$/\1/p' | head -n 1
}

run_on() {
    libraries=${LD_LIBRARY_PATH:-}
    [ "$1" = cpu ] || libraries=${GPUSIM_DIR:-$libraries}
    limited env C2CUDA_TARGET="$1" OMP_NUM_THREADS=3 C2CUDA_ISA="$isa" \
        C2CUDA_PROFILE="$folder/$1.json" LD_LIBRARY_PATH="$libraries" \
        "$folder/plugin" >"$folder/$1.out" 2>"$folder/$1.log"
    status=$?
    if [ "$status" -ne 0 ] || ! cmp -s "$folder/plain.out" "$folder/$1.out"; then
        place=$(first_difference "$folder/$1.out")
        fail "$1-${place%% *}" "status $status on $1, first difference: ${place:-none}"
    fi
    # One line for each function whose region, or a piece of it, split its work on this target.
    [ ! -f "$folder/$1.json" ] || tr -d ' \n' <"$folder/$1.json" |
        grep -o "\"function\":[^}]*\"$1\":[1-9][^}]*},\"parallel_launches\":[1-9]" |
        cut -d, -f1 | sort -u >>"$work/parallel-$1"
}

# Print the word after $1 that the number $1 selects, cyclically.
cycle() {
    shift $(($1 % ($# - 1) + 1))
    echo "$1"
}

check_seed() {
    level=$(cycle "$seed" -O0 -O2 -O3)
    isa=$(cycle $((seed / 3)) baseline avx2 avx512)
    if ! { "$generate" "$seed" "$regions" >"$folder/program.c" && compile plain &&
        limited "$folder/plain" >"$folder/plain.out"; }; then
        fail plain "the plain build fails"
    elif ! compile_with_plugin; then
        fail compile "the plugin's build does not compile"
    else
        for target in $targets; do
            run_on "$target"
        done
    fi
}

# Each job takes the seeds whose folders it is the first to make.
run_job() {
    seed=$first
    while [ "$seed" -lt $((first + count)) ] && [ -d "$work" ]; do
        folder=$work/$seed
        if mkdir "$folder" 2>/dev/null; then
            check_seed
            rm -f "$folder"/*
        fi
        seed=$((seed + 1))
    done
}

{ [ $# -ge 3 ] && [ $# -le 5 ]; } || usage
plugin=$1 first=$2 count=$3 jobs=${5:-1} regions=4
targets=$(echo "${4:-cpu}" | tr , ' ')
for number in "$first" "$count" "$jobs"; do
    case $number in '' | *[!0-9]* | 0?*) usage ;; esac
done
{ [ "$count" -gt 0 ] && [ "$jobs" -gt 0 ]; } || usage
generate=${GENERATE:-$(dirname "$plugin")/../testsuite/c2cuda.random/generate}
failures=${FAILURES:-random-failures}
if [ ! -x "$generate" ]; then
    echo "$0: no generator at $generate; make it, or set GENERATE" >&2
    exit 2
fi

work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
: >"$work/failed"
for _ in $(seq "$jobs"); do
    run_job &
done
wait

echo "programs: $count"
echo "failures: $(sort -u "$work/failed" | wc -l)"
for target in $targets; do
    touch "$work/parallel-$target"
    echo "parallel on $target: $(wc -l <"$work/parallel-$target") of $((count * regions)) regions"
done
[ ! -s "$work/failed" ]
