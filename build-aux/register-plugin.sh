#!/bin/sh
# Usage: register-plugin.sh add|remove LIBDIR GCC_PLUGIN_DIR
#
# Gives the installed plugin its short names, or takes them away.  GCC hands -fplugin=c2cuda.so to
# dlopen, which finds it in the loader's cache by its SONAME, and looks for -fplugin=c2cuda in its
# own plugin folder.  An install to a private prefix or under $DESTDIR touches neither.
set -eu

action=$1
libdir=$2
gcc_link=$3/c2cuda.so
link=${DESTDIR:-}$libdir/c2cuda.so
PATH=$PATH:/sbin:/usr/sbin

loader_searches_libdir() {
    ldconfig -N -X -v 2>/dev/null | sed -n 's|^\(/[^:]*\):.*|\1|p' | xargs -r readlink -f |
        grep -qxF "$(readlink -f "$libdir")"
}

is_system_install() {
    [ -z "${DESTDIR:-}" ] && loader_searches_libdir
}

refresh_cache() {
    ldconfig || echo "c2cuda: run ldconfig as root to finish" >&2
}

case $action in
add)
    ln -sf libc2cuda-loader.so "$link"
    if is_system_install; then
        refresh_cache
        ln -sf "$link" "$gcc_link" || echo "c2cuda: -fplugin=c2cuda needs that link" >&2
    elif [ -z "${DESTDIR:-}" ]; then
        echo "c2cuda: the loader does not search $libdir, so use -fplugin=$link"
    fi
    ;;
remove)
    rm -f "$link"
    if is_system_install; then
        # The link may belong to an installation under another prefix.
        [ "$(readlink "$gcc_link")" != "$link" ] || rm -f "$gcc_link"
        refresh_cache
    fi
    ;;
*)
    echo "usage: $0 add|remove LIBDIR GCC_PLUGIN_DIR" >&2
    exit 2
    ;;
esac
