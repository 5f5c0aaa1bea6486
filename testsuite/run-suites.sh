#!/bin/sh
# Usage, in the build's testsuite folder: run-suites.sh SOURCE_FOLDER
#
# Runs each SOURCE_FOLDER/*/*.exp in a runtest process of its own, $JOBS at a time.  A suite that
# calls c2cuda-run-folder gets $JOBS processes, which share out its files.  $ONLY selects parts, by
# patterns of the form FOLDER, FOLDER/SUITE.exp or FOLDER/FILE.  The folder "installcheck" runs only
# if it is named.  The logs end up in c2cuda.sum and c2cuda.log.
set -eu

source_folder=$(cd "$1" && pwd)
results=$PWD/results

# Results must not depend on the caller's settings.
unset C2CUDA_TARGET C2CUDA_DEVICE C2CUDA_PROFILE C2CUDA_VERIFY C2CUDA_ISA C2CUDA_CACHE
unset C2CUDA_OPENCL_CACHE MAKEFLAGS MAKELEVEL
export DEJAGNU=/dev/null

# run_job NUMBER SUITE FILES
run_job() {
    folder=$results/$(echo "$2" | tr / -).$1
    shift
    [ "$2" = '*' ] || export C2CUDA_FILES="$2"
    start=$(date +%s)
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
    echo "$1: $(summarise c2cuda.sum), in $(($(date +%s) - start)) s"
}

# list_matches PATTERN: print "RANK COPY SUITE FILES" for each process that it calls for.
list_matches() (
    suites='*.exp'
    files='*'
    case $1 in
    */*.exp) suites=${1#*/} ;;
    */*) files=${1#*/} ;;
    esac
    cd "$source_folder"
    set +f
    # shellcheck disable=SC2231 # They are meant as patterns.
    for suite in ${1%%/*}/$suites; do
        case ${suite%/*} in
        lib | config) continue ;;
        installcheck) [ "${1%%/*}" = installcheck ] || continue ;;
        esac
        if [ ! -f "$suite" ]; then
            continue
        elif grep -q '^c2cuda-run-folder' "$suite"; then
            seq -f "2 %g $suite $files" "$jobs"
        else
            echo "1 1 $suite $files"
        fi
    done
)

# Undivided suites come first, so that the divided ones even out the load at the end.
list_jobs() (
    set -f
    for pattern in ${ONLY:-*}; do
        list_matches "$pattern" | grep . || echo "no suite matches $pattern" >&2
    done | sort -u -k 1,1 -k 3,4 -k 2,2n | awk '{ print NR, $3, $4 }'
)

count() {
    grep -acE "$1" "$2" || true
}

summarise() {
    echo "$(count '^PASS:' "$1") passed, $(count "$failure" "$1") failed," \
        "$(count '^(UNSUPPORTED|UNTESTED|XFAIL|KFAIL):' "$1") skipped"
}

failure='^(FAIL|UNRESOLVED|XPASS|KPASS|ERROR):'
if [ $# -eq 4 ]; then
    run_job "$2" "$3" "$4"
    exit
fi

if ! command -v runtest >/dev/null; then
    echo "cannot find runtest.  On Debian or Ubuntu: apt-get install dejagnu" >&2
    exit 1
fi
jobs=${JOBS:-$(nproc | awk '{ print $1 < 2 ? 2 : ($1 > 16 ? 16 : $1) }')}

rm -rf "$results"
mkdir -p "$results/claims"
list_jobs >"$results/jobs" 2>"$results/problems"
if grep . "$results/problems" >&2; then
    exit 1
fi
xargs -n 3 -P "$jobs" sh "$0" "$source_folder" <"$results/jobs"
for log in c2cuda.sum c2cuda.log; do
    cat "$results"/*/$log >$log
done

echo "The details are in $PWD/c2cuda.log"
summarise c2cuda.sum
[ "$(count "$failure" c2cuda.sum)" -eq 0 ] && grep -qaE '^(PASS|UNSUPPORTED):' c2cuda.sum
