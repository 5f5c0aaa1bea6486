#!/bin/sh
# Usage, in the build's testsuite folder: run-suites.sh SOURCE_FOLDER
#
# Runs each SOURCE_FOLDER/*/*.exp in a runtest process of its own, $JOBS at a time.  A suite that
# calls c2cuda-run-folder gets $JOBS processes, which share out its files.  $ONLY, a pattern of the
# form FOLDER or FOLDER/FILE, selects a part.  The logs end up in c2cuda.sum and c2cuda.log.
set -eu

source_folder=$(cd "$1" && pwd)
results=$PWD/results

# Results must not depend on the caller's settings.
unset C2CUDA_TARGET C2CUDA_DEVICE C2CUDA_PROFILE C2CUDA_VERIFY C2CUDA_ISA C2CUDA_CACHE
unset C2CUDA_OPENCL_CACHE MAKEFLAGS MAKELEVEL
export DEJAGNU=/dev/null

run_job() {
    folder=$results/$(echo "$1" | tr / -).$2
    mkdir "$folder"
    cp site.exp "$folder"
    cd "$folder"
    status=0
    runtest --tool c2cuda --srcdir "$source_folder" C2CUDA_CLAIMS="$results/claims" "$1" \
        >output 2>&1 </dev/null || status=$?
    if [ $status -gt 1 ] || ! grep -qs '=== c2cuda Summary' c2cuda.sum; then
        echo "ERROR: runtest did not finish $1; see $folder/output" >>c2cuda.sum
    fi
    grep -aE "$failure" c2cuda.sum || true
    echo "$1: $(summarise c2cuda.sum)"
}

# Undivided suites come first, so that the divided ones even out the load at the end.
list_jobs() (
    cd "$source_folder"
    for suite in */*.exp; do
        case ${suite%/*} in lib | config) continue ;; esac
        # shellcheck disable=SC2254 # It is meant as a pattern.
        case ${suite%/*} in ${only%%/*}) ;; *) continue ;; esac
        if grep -q '^c2cuda-run-folder' "$suite"; then
            seq -f "2 $suite %g" "$jobs"
        else
            echo "1 $suite 1"
        fi
    done | sort -s -n -k 1,1 | cut -d ' ' -f 2-
)

count() {
    grep -acE "$1" "$2" || true
}

summarise() {
    echo "$(count '^PASS:' "$1") passed, $(count "$failure" "$1") failed," \
        "$(count '^(UNSUPPORTED|UNTESTED|XFAIL|KFAIL):' "$1") skipped"
}

failure='^(FAIL|UNRESOLVED|XPASS|KPASS|ERROR):'
if [ $# -eq 3 ]; then
    run_job "$2" "$3"
    exit
fi

if ! command -v runtest >/dev/null; then
    echo "cannot find runtest.  On Debian or Ubuntu: apt-get install dejagnu" >&2
    exit 1
fi
jobs=${JOBS:-$(nproc | awk '{ print $1 < 2 ? 2 : ($1 > 16 ? 16 : $1) }')}
only=${ONLY:-*}
case $only in */*) export C2CUDA_FILES="${only#*/}" ;; esac

rm -rf "$results"
mkdir -p "$results/claims"
list_jobs >"$results/jobs"
if [ ! -s "$results/jobs" ]; then
    echo "no suite matches $only" >&2
    exit 1
fi
xargs -n 2 -P "$jobs" sh "$0" "$source_folder" <"$results/jobs"
for log in c2cuda.sum c2cuda.log; do
    cat "$results"/*/$log >$log
done

echo "The details are in $PWD/c2cuda.log"
summarise c2cuda.sum
[ "$(count "$failure" c2cuda.sum)" -eq 0 ] && grep -qaE '^(PASS|UNSUPPORTED):' c2cuda.sum
