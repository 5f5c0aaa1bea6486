#!/bin/sh
# Hold the plugin's builds of random programs against the plain builds.
#
#   compare.sh PLUGIN FIRST_SEED COUNT [TARGETS [JOBS]]
#
# TARGETS is a list such as cpu,cuda,opencl (default: cpu).  Seeds that differ only in their last digit
# share a file, and so the start of each compiler, but each runs as a process of its own.  The other
# digits select the flags and C2CUDA_ISA.  The status is 0 if all agree, 1 if some differ and 2 on
# misuse.  Variables:
#   GENERATE     the generator (default: the one in PLUGIN's build folder)
#   FAILURES     where failing programs stay (default: random-failures)
#   GPUSIM_DIR   the simulator's folder; if unset, cuda is a real GPU
#   TIME_LIMIT   seconds for each run, and a tenth of those for each compilation (default: 30)
#   CC, NVCC     the compilers
set -u

usage() {
    echo "usage: $0 PLUGIN FIRST_SEED COUNT [TARGETS [JOBS]]" >&2
    exit 2
}

# compile BUILD FLAG...
# Both builds have one name, since a failed assertion prints it.
compile() {
    build=$1
    shift
    mkdir -p "$build"
    # shellcheck disable=SC2086 # CC and the flags are lists.
    timeout -k 5 $((10 * limit)) ${CC:-gcc} $flags "$@" program.c -o "$build/program" -lm 2>"$build.log"
}

# The plugin only warns if generated code does not compile.
compile_with_plugin() {
    set -- -fchecking=2 -fplugin="$plugin" -fopt-info-loop-optimized-missed
    case $targets in
    *cuda*) set -- "$@" -fplugin-arg-c2cuda-arch=sm_80 ${NVCC:+"-fplugin-arg-c2cuda-nvcc=$NVCC"} ;;
    *opencl*) set -- "$@" -fplugin-arg-c2cuda-targets=cpu,opencl ;;
    *) set -- "$@" -fplugin-arg-c2cuda-targets=cpu ;;
    esac
    [ $((batch % 4)) -eq 3 ] || set -- "$@" -DQUALIFIERS -fplugin-arg-c2cuda-qualifiers
    compile plugin "$@" && ! grep -q "warning: c2cuda: '.*, so " plugin.log
}

# fail KIND DETAIL
fail() {
    kept=$failures/seed$seed-$1
    rm -rf "$kept"
    mkdir -p "$kept" && cp ./*.* "$kept" && "$generate" "$seed" >"$kept/alone.c"
    echo "FAIL seed $seed $flags C2CUDA_ISA=$isa: $2; see $kept" | tee "$kept/failure.txt"
    echo "$seed" >>"$work/failed"
}

# run BUILD NAME [VARIABLE=VALUE...]
# Leave the output, the messages and the status in NAME.out.
run() {
    program=$1/program name=$2
    shift 2
    timeout -k 5 "$limit" env "$@" "$program" "$seed" >"$name.out" 2>"$name.err"
    status=$?
    { cat "$name.err" && echo "status $status"; } >>"$name.out"
}

# The runtime would hide a device's failure behind the CPU's answer.
check_target() {
    run plugin "$1" C2CUDA_TARGET="$1" OMP_NUM_THREADS=3 C2CUDA_ISA="$isa" C2CUDA_PROFILE="$1.json" \
        C2CUDA_OPENCL_CACHE="$PWD/programs" POCL_CACHE_DIR="$PWD/pocl" \
        LD_LIBRARY_PATH="${GPUSIM_DIR:-${LD_LIBRARY_PATH:-}}"
    touch "$1.json"
    if ! cmp -s plain.out "$1.out"; then
        line=$(diff plain.out "$1.out" | sed -n 's/^> //p' | head -n 1 | cut -c 1-60)
        fail "$1" "status $status on $1, first difference: ${line:-missing lines}"
    elif grep -Eq '(CUDA|OpenCL) failed' "$1.json"; then
        fail "$1" "the device failed"
    fi
    # The program counts if its region, or a piece of it, split its work on this target.
    if tr -d ' \n' <"$1.json" | grep -q "\"$1\":[1-9][^}]*},\"parallel_launches\":[1-9]"; then
        echo "$seed" >>"$work/parallel-$1"
    fi
}

# Status 3 is a failed assertion.  A "target" clause has its effect only under auto.
check_program() {
    rm -f ./*.out ./*.err ./*.json
    run plain plain
    if [ "$status" -ne 0 ] && [ "$status" -ne 3 ]; then
        fail plain "the plain build ends with status $status"
        return
    fi
    for target in $targets; do
        check_target "$target"
    done
    if grep -q "^/\* Program $seed:.* target-clause" program.c; then
        check_target auto
    fi
}

# check_file FIRST_SEED COUNT
# If the file does not compile, its programs are tried alone, to find those at fault.
check_file() {
    if "$generate" "$1" "$2" >program.c && compile_with_plugin && compile plain; then
        action=check_program
    elif [ "$2" -gt 1 ]; then
        action=check_alone
    else
        seed=$1
        fail compile "it does not compile"
        return
    fi
    for seed in $(seq "$1" $(($1 + $2 - 1))); do
        ("$action")
    done
    if [ "$action" = check_alone ] && ! seq "$1" "$seed" | grep -Fxqf "$work/failed"; then
        seed=$1
        fail compile "its file of $2 programs does not compile"
    fi
}

check_alone() {
    mkdir "$seed" && cd "$seed" && check_file "$seed" 1
}

# Print the word after $1 that the number $1 selects, cyclically.
cycle() {
    shift $(($1 % ($# - 1) + 1))
    echo "$1"
}

check_batch() {
    flags=$(cycle "$batch" -O0 -O2 -O3 -O1 -O2 -Os -O3)
    flags="$flags $(cycle "$batch" -g0 -g -fPIC -D_FORTIFY_SOURCE=2 -fno-inline)"
    isa=$(cycle "$batch" baseline avx2 avx512)
    low=$((10 * batch > first ? 10 * batch : first))
    high=$((10 * batch + 9 < last ? 10 * batch + 9 : last))
    check_file "$low" $((high - low + 1))
}

# Each job takes the batches whose folders it is the first to make.
run_job() {
    batch=$((first / 10))
    while [ "$batch" -le $((last / 10)) ] && [ -d "$work" ]; do
        if mkdir "$work/$batch" 2>/dev/null; then
            (cd "$work/$batch" && check_batch)
            rm -rf "${work:?}/$batch"/*
        fi
        batch=$((batch + 1))
    done
}

absolute() {
    case $1 in
    /*) echo "$1" ;;
    *) echo "$PWD/$1" ;;
    esac
}

{ [ $# -ge 3 ] && [ $# -le 5 ]; } || usage
plugin=$(absolute "$1") first=$2 count=$3 jobs=${5:-1} limit=${TIME_LIMIT:-30}
targets=$(echo "${4:-cpu}" | tr , ' ')
for number in "$first" "$count" "$jobs" "$limit"; do
    case $number in '' | *[!0-9]* | 0?*) usage ;; esac
done
{ [ "$count" -gt 0 ] && [ "$jobs" -gt 0 ]; } || usage
last=$((first + count - 1))
generate=$(absolute "${GENERATE:-$(dirname "$plugin")/../testsuite/c2cuda.random/generate}")
failures=$(absolute "${FAILURES:-random-failures}")
GPUSIM_DIR=${GPUSIM_DIR:+$(absolute "$GPUSIM_DIR")}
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
    echo "parallel on $target: $(wc -l <"$work/parallel-$target") of $count programs"
done
[ ! -s "$work/failed" ]
