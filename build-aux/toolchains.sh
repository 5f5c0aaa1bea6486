#!/bin/sh
# Usage: toolchains.sh [-g GCCS] [-n NVCCS] [-d FOLDER] [MAKE_VARIABLE=VALUE...]
#
# Builds c2cuda with warnings as errors and runs "make check", for each of GCCS with each of NVCCS.
# Both are lists of versions, which micromamba fetches from conda-forge into FOLDER.  A version may
# also be "newest", "system" for the one on PATH, or, of nvcc, "none".
set -eu

top=$(cd "$(dirname "$0")/.." && pwd)
gccs='system newest'
nvccs='12 13 none'
folder=$top/build/toolchains
while getopts g:n:d: option; do
    case $option in
    g) gccs=$OPTARG ;;
    n) nvccs=$OPTARG ;;
    d) folder=$OPTARG ;;
    *)
        sed -n '2s/^# //p' "$0" >&2
        exit 2
        ;;
    esac
done
shift $((OPTIND - 1))
mkdir -p "$folder"
folder=$(cd "$folder" && pwd)

# fetch PACKAGE VERSION [OTHER_PACKAGE...]: print the folder of its programs.
fetch() {
    prefix=$folder/$1-$2
    package=$1=$2
    [ "$2" != newest ] || package=$1
    shift 2
    if [ ! -f "$prefix/complete" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "cannot find micromamba, which fetches $package from conda-forge" >&2
            return 1
        fi
        micromamba create -q -y -p "$prefix" -c conda-forge "$package" "$@" >&2 || return 1
        touch "$prefix/complete"
    fi
    echo "$prefix/bin"
}

# program NAME PACKAGE VERSION [OTHER_PACKAGE...]: print its path.
program() {
    name=$1
    shift
    case $2 in
    none) echo no ;;
    system) command -v "$name" ;;
    *) programs=$(fetch "$@") && echo "$programs/$name" ;;
    esac
}

# check GCC NVCC [MAKE_VARIABLE=VALUE...].  One GCC's builds share a folder, and so their objects.
check() (
    cc=$(program gcc gcc "$1" gxx gmp isl jansson) && nvcc=$(program nvcc cuda-nvcc "$2") &&
        mkdir -p "$folder/build-$1" && cd "$folder/build-$1" || exit
    shift 2
    "$top/configure" -q --enable-werror CC="$cc" CXX="${cc%gcc}g++" --with-nvcc="$nvcc" &&
        OTHER_CC=$(command -v gcc) make -s -j "$(nproc)" check "$@"
)

[ -f "$top/configure" ] || autoreconf -i "$top"
summary=
status=0
for gcc in $gccs; do
    for nvcc in $nvccs; do
        echo "== GCC $gcc, nvcc $nvcc"
        outcome=passed
        check "$gcc" "$nvcc" "$@" || { outcome=FAILED status=1; }
        summary="${summary}GCC $gcc, nvcc $nvcc: $outcome\n"
        log=$folder/build-$gcc/testsuite/c2cuda.log
        [ ! -f "$log" ] || mv "$log" "$folder/gcc-$gcc-nvcc-$nvcc.log"
    done
done
printf '\n%b' "$summary"
exit $status
