#!/bin/sh
# Usage: bench.sh [--small] [--counted | --timed] [WORKLOAD...]
#
# Prints Markdown tables of what the simulator counts for the workloads at their medium size, and,
# if there is a GPU, of their times at full size.  --small takes the small size for both.
#
# Each line of "workloads" reads NAME|SIZES|INPUTS|OUTPUTS|STREAMED; see bench/workloads.tcl in the
# test suite.  bin/bench-NAME is built with the plugin, NAME.simple with gpu-mapping=plain too, and
# NAME.plain without it.  Each line of "products" reads PROGRAM TYPE FUSED.
set -u

counted_size=medium timed_size='' counted_order=256 timed_order=4096 copy_bytes=1073741824
parts='counted timed'
timed_rounds=3
while [ $# -gt 0 ]; do
    case $1 in
    --small) counted_size=small timed_size=small counted_order=64 timed_order=64 copy_bytes=65536 ;;
    --counted | --timed) parts=${1#--} ;;
    -*)
        echo "usage: $0 [--small] [--counted | --timed] [WORKLOAD...]" >&2
        exit 2
        ;;
    *) break ;;
    esac
    shift
done

cd "$(dirname "$0")" || exit
scratch=$(mktemp -d) || exit
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
export LC_ALL=C
unset C2CUDA_PROFILE C2CUDA_VERIFY C2CUDA_DEVICE BENCH_SIZES BENCH_ROUNDS

for name; do
    grep "^$name|" workloads && continue
    echo "$0: there is no workload '$name'" >&2
    exit 2
done >"$scratch/workloads"
[ $# -gt 0 ] || cp workloads "$scratch"

fail() {
    echo "FAIL: $*" >&2
    head -n 5 "$scratch/err" | grep -v '^size\|^kibibytes' >&2
    : >"$scratch/failed"
    return 1
}

# execute [VARIABLE=VALUE...] PROGRAM: run it at $size.
execute() {
    env "$@" ${size:+"$size"} </dev/null >"$scratch/out" 2>"$scratch/err" ||
        fail "$* ended with status $?"
}

# The same, and later runs must give its answer.
expect() {
    execute "$@" && cp "$scratch/out" "$scratch/expected"
}

# The same, and it must give the answer that is expected.  Values may differ by regrouping, or by the
# last bits of the device's exp.
check() {
    execute "$@" || return
    values=$(awk '$1 == "value" { printf "%s ", $2 }' "$scratch/expected")
    awk -v regrouped="$values" -f same-answer.awk "$scratch/expected" "$scratch/out" ||
        fail "$* gave a wrong answer"
}

# count FILE [VARIABLE=VALUE...] PROGRAM: check it on the simulator, and keep its counters.
count() {
    file=$scratch/$1
    shift
    rm -f "$file"
    check LD_LIBRARY_PATH=gpusim CUDA_VISIBLE_DEVICES=0 C2CUDA_TARGET=cuda GPUSIM_COUNTERS="$file" \
        "$@" || return
    grep -qs '^kernel' "$file" || fail "$* ran no kernel"
}

# counter FILE run|kernel NAME: that of the run or of its hot kernel.
counter() {
    sed -n "/^$2 /{s/.* $3=\([0-9]*\).*/\1/p;q;}" "$scratch/$1"
}

# figure FORMAT NUMERATOR DENOMINATOR: a dash unless there are both.
figure() {
    awk "BEGIN { if (${3:-0} && \"$2\" != \"\") printf \"$1\", (${2:-0}) / (${3:-1}); else printf \"-\" }"
}

# quotient FORMAT FILE run|kernel NAME NAME [FACTOR]
quotient() {
    figure "$1" "${6:-1} * $(counter "$2" "$3" "$4")" "$(counter "$2" "$3" "$5")"
}

# The value of the formula $1, for the sizes and the whole values that the last run printed.
amount() (
    formula=$1
    # shellcheck disable=SC2046 # They are numbers.
    set -- $(sed -n 's/^size //p' "$scratch/err")
    for each in $sizes; do
        eval "$each=\$1"
        shift
    done
    eval "$(sed -n 's/^value \([a-z]*\) \([0-9]*\)$/\1=\2/p' "$scratch/out")"
    # shellcheck disable=SC2004 # Its text is wanted.
    echo $(($formula))
)

# row TABLE CELL...
row() {
    table=$scratch/$1.md
    shift
    {
        printf '| %s ' "$@"
        echo '|'
    } >>"$table"
}

# show TABLE INTRODUCTION HEADING...
show() {
    [ -f "$scratch/$1.md" ] || return 0
    rows=$scratch/$1.md
    printf '\n%s\n\n' "$2"
    shift 2
    printf '| %s ' "$@"
    shift
    printf '|\n|---|'
    printf -- '--:|%.0s' "$@"
    echo
    cat "$rows"
}

# resources ARCHITECTURE: the hot kernel's registers, and the bytes that any kernel spills.
resources() {
    hot=$(awk '$1 == "kernel" { print $2; exit }' "$scratch/first")
    awk -v hot="$hot" -v architecture="$1" '
        $2 == architecture { spilled += $4; if ($1 == hot) registers = $3 }
        END { print registers ", " spilled }' "$program.resources"
}

hot_kernel_row() {
    row kernels "$name" \
        "$(quotient %.1f first kernel load_sectors load_requests)" \
        "$(quotient %.1f first kernel load_least_sectors load_requests)" \
        "$(quotient %.1f first kernel store_sectors store_requests)" \
        "$(quotient %.1f first kernel store_least_sectors store_requests)" \
        "$(quotient %.1f%% first kernel shared_conflicts shared_requests 100)" \
        "$(quotient %.1f%% first kernel divergent_branches branches 100)" \
        "$(resources sm_80)" "$(resources sm_90)"
}

allocations() {
    echo $(($(counter "$1" run allocations) + $(counter "$1" run host_allocations)))
}

run_row() {
    row runs "$name" "$(counter first run launches)" "$(counter first run synchronisations)" \
        "$(allocations first)" $(($(allocations twice) - $(allocations first))) \
        "$(counter first run bytes_to_device)" "$(amount "$inputs")" \
        "$(counter first run bytes_from_device)" "$(amount "$outputs")"
}

# The run's counter $1 in thousands, as mapped and then with a thread for each element.
both() {
    echo "$(figure %.0f "$(counter first run "$1")" 1000) /" \
        "$(figure %.0f "$(counter simple run "$1")" 1000)"
}

count_workload() {
    expect BENCH_ROUNDS=2 "$program.plain" && count twice BENCH_ROUNDS=2 "$program" &&
        expect "$program.plain" && count simple "$program.simple" && count first "$program" || return
    hot_kernel_row
    run_row
    row mappings "$name" "$(both load_bytes)" "$(both store_bytes)" "$(both load_sectors)" \
        "$(both global_atomics)" "$(both instructions)"
}

# A product is called twice.
count_product() {
    expect C2CUDA_TARGET=cpu BENCH_SIZES=$counted_order "$program" &&
        count first BENCH_SIZES=$counted_order "$program" || return
    steps="2 * $counted_order ^ 3"
    row counted-products "\`$type\`" "$fused" \
        "$(figure %.3f "$(counter first run shared_load_elements)" "$steps")" \
        "$(figure %.4f "$(counter first run load_elements)" "$steps")" \
        "$(figure %.2f "$(counter first run thread_instructions)" "$steps")"
}

# for_all WORKLOAD_FUNCTION PRODUCT_FUNCTION
for_all() {
    while IFS='|' read -r name sizes inputs outputs streamed; do
        program=bin/bench-$name
        "$1"
    done <"$scratch/workloads"
    while read -r name type fused; do
        program=bin/$name
        "$2"
    done <products
}

counted() {
    size=$counted_size
    for_all count_workload count_product
    printf '### Counted figures\n\n%s\n' \
        "These are counts by the simulator and by \`ptxas -v\`, at the $size size. None is a timing."
    show kernels "The kernel that runs the most instructions. Spills are those of all kernels." \
        Workload "Sectors a load" Least "Sectors a store" Least "Shared requests in conflict" \
        "Divergent branches" "Registers, bytes spilled: sm_80" sm_90
    show runs "The whole run. Inputs and outputs are the bytes of whole arrays, once for each call." \
        Workload Launches Waits Allocations "Added by a second run" "Bytes up" Inputs "Bytes down" \
        Outputs
    show mappings "All kernels, in thousands: as mapped / with one thread for each element." \
        Workload "Global bytes loaded" "Stored" "Sectors loaded" "Global atomics" "Warp instructions"
    show counted-products "The triple loop at n = $counted_order, for each multiply-add." \
        Product Fused "Shared elements loaded" "Global elements loaded" Instructions
}

# The least of the times that the last run printed.
least_seconds() {
    sed -n 's/^time //p' "$scratch/err" | sort -n | head -n 1
}

first_seconds() {
    sed -n '/^time /{s/^time //p;q;}' "$scratch/err"
}

# kernel_seconds CALLS [VARIABLE=VALUE...] PROGRAM: the mean, by the device's own clock.
kernel_seconds() {
    calls=$1
    shift
    rm -f "$scratch/profile"
    check C2CUDA_TARGET=cuda C2CUDA_PROFILE="$scratch/profile" "$@" || return
    grep -qs '"cuda": *[1-9]' "$scratch/profile" || fail "$* did not run on CUDA" || return
    sed -n 's/.*"kernel_seconds": *//p' "$scratch/profile" |
        awk -v calls="$calls" '{ sum += $1 } END { printf "%.9f", sum / calls }'
}

milliseconds() {
    figure %.2f "$1" 0.001
}

time_workload() {
    rounds=BENCH_ROUNDS=$timed_rounds
    expect $rounds "$program.plain" && plain=$(least_seconds) &&
        check $rounds C2CUDA_TARGET=cpu "$program" && cpu=$(least_seconds) &&
        check $rounds C2CUDA_TARGET=auto "$program" && chosen=$(first_seconds) &&
        check $rounds C2CUDA_TARGET=cuda "$program" && whole=$(least_seconds) &&
        first=$(first_seconds) && simple=$(kernel_seconds $timed_rounds $rounds "$program.simple") &&
        kernels=$(kernel_seconds $timed_rounds $rounds "$program") || return
    bytes=$(amount "$streamed")
    [ "$bytes" -gt 0 ] || bytes=
    row times "$name" "$(milliseconds "$plain")" "$(milliseconds "$cpu")" \
        "$(milliseconds "$whole")" "$(milliseconds "$first")" "$(milliseconds "$chosen")" \
        "$(milliseconds "$kernels")" "$(milliseconds "$simple")" \
        "$(figure %.0f%% "${bytes:+100 * $bytes}" "$kernels * $bandwidth")"
}

time_product() {
    expect C2CUDA_TARGET=cpu BENCH_SIZES=$timed_order "$program" &&
        kernels=$(kernel_seconds 2 BENCH_SIZES=$timed_order "$program") || return
    cublas=$(bin/gpu-limits "$type" $timed_order)
    work="2e-9 * $timed_order ^ 3"
    row timed-products "\`$type\`" "$fused" "$(figure %.1f "$work" "$kernels")" \
        "$(figure %.1f "$work" "$cublas")" "$(figure %.0f%% "${cublas:+100 * $cublas}" "$kernels")"
}

timed() {
    printf '### Timed figures\n\n'
    if ! device=$(bin/gpu-limits name 2>/dev/null); then
        echo "There is no GPU here, so nothing was timed."
        return
    fi
    size=$timed_size
    seconds=$(bin/gpu-limits copy $copy_bytes 2>"$scratch/err") || fail "a device copy" || return
    bandwidth=$(figure %.0f "2 * $copy_bytes" "$seconds")
    for_all time_workload time_product
    case $device in
    gpusim*) echo "THESE ARE NOT TIMINGS OF A GPU: the device is the simulator." ;;
    *) echo "These are times on this GPU: $device." ;;
    esac
    echo "A copy within it reads and writes $(figure %.1f "$bandwidth" 1e9) GB/s."
    show times "Milliseconds at the ${size:-full} size: the least of $timed_rounds calls in one process, and for kernels
the mean. The last column holds the kernels against a copy of the bytes that one pass a step moves." \
        Workload "Plain build" "CPU target" "GPU with transfers" "First call: GPU" "First call: auto" \
        "Kernels alone" "One thread for each element" "Share of a copy's speed"
    show timed-products "The kernels of the triple loop at n = $timed_order, in GFLOP/s." \
        Product Fused c2cuda cuBLAS Share
}

for part in $parts; do
    "$part"
    echo
done
[ ! -f "$scratch/failed" ]
