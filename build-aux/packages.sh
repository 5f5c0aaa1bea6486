# shellcheck shell=sh
# Sourced by the scripts that prepare a Debian or Ubuntu machine.

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Install those of the named packages that are missing.  Without apt, configure says what to get.
install_missing() {
    command -v apt-get >/dev/null || return 0
    for package; do
        shift
        if [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -cx installed)" -eq 0 ]; then
            set -- "$@" "$package"
        fi
    done
    [ $# -gt 0 ] || return 0
    echo "Installing $*"
    as_root apt-get -qq update
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install "$@"
}

# Some tests are skipped without these, so a system that lacks one is no reason to stop.
install_optional_for_tests() {
    for name in ocl-icd-libopencl1 pocl-opencl-icd oclgrind opencl-c-headers ccache gdb gfortran \
        linux-perf libopenblas-dev valgrind groff-base; do
        install_missing "$name" || echo "The tests that need $name will be skipped."
    done
}
