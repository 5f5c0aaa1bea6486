dnl The checks of c2cuda's configure script.  Each failure names the package that cures it.

dnl C2CUDA_MISSING(WHAT, PACKAGE)
AC_DEFUN([C2CUDA_MISSING],
[AC_MSG_ERROR([cannot find $1.  On Debian or Ubuntu: apt-get install $2])])

dnl Require CC to be GCC 12 or later, and set gcc_version and gcc_major.  In older ones a
dnl registered pragma before an unbraced loop body becomes that body.
AC_DEFUN([C2CUDA_CHECK_GCC],
[AC_MSG_CHECKING([whether $CC is GCC 12 or later])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !defined __GNUC__ || defined __clang__ || __GNUC__ < 12
#error
#endif
int accepted;
]])], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])
  AC_MSG_ERROR([c2cuda needs GCC 12 or later.  On Debian or Ubuntu: apt-get install gcc-12,
then configure with CC=gcc-12])])
gcc_version=`$CC -dumpfullversion`
gcc_major=${gcc_version%%.*}
])

dnl AC_PROG_CXX settles for "g++" even where there is none.
AC_DEFUN([C2CUDA_CHECK_CXX],
[AC_LANG_PUSH([C++])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string>]], [[return std::string().size();]])], [],
  [C2CUDA_MISSING([a working C++ compiler], [g++-$gcc_major])])
AC_LANG_POP([C++])
C2CUDA_CHECK_CXX_LIBRARY
])

dnl Set CXX_LIBRARY.  Loading the shared one would add 7% to the compilation of a small file.
AC_DEFUN([C2CUDA_CHECK_CXX_LIBRARY],
[AC_MSG_CHECKING([whether a shared object can hold the C++ library])
CXX_LIBRARY="-Wc,-static-libgcc -Wl,--exclude-libs,libstdc++.a,-Bstatic,-lstdc++,-Bdynamic"
c2cuda_saved_libs=$LIBS
LIBS="-shared -fPIC -Wl,-u,__cxa_rethrow,-u,_Znwm,-Bstatic,-lstdc++,-Bdynamic $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); CXX_LIBRARY=-lstdc++])
LIBS=$c2cuda_saved_libs
AC_SUBST([CXX_LIBRARY])
])

dnl Both isl's headers and GCC's include gmp.h.
AC_DEFUN([C2CUDA_CHECK_GMP],
[AC_CHECK_HEADER([gmp.h], [], [C2CUDA_MISSING([gmp.h], [libgmp-dev])])])

dnl Set ISL_LIBS.
AC_DEFUN([C2CUDA_CHECK_ISL],
[AC_CHECK_HEADER([isl/ctx.h], [], [C2CUDA_MISSING([the headers of isl], [libisl-dev])])
AC_CHECK_LIB([isl], [isl_schedule_constraints_compute_schedule], [ISL_LIBS=-lisl],
  [C2CUDA_MISSING([the isl library], [libisl-dev])])
AC_SUBST([ISL_LIBS])
])

dnl Set JANSSON_LIBS and the conditional HAVE_JANSSON.  Only c2cuda-report needs the library.
AC_DEFUN([C2CUDA_CHECK_JANSSON],
[JANSSON_LIBS=
AC_CHECK_HEADER([jansson.h], [AC_CHECK_LIB([jansson], [json_loadf], [JANSSON_LIBS=-ljansson])])
AC_SUBST([JANSSON_LIBS])
AM_CONDITIONAL([HAVE_JANSSON], [test -n "$JANSSON_LIBS"])
])

dnl Set GCC_PLUGIN_DIR and GCC_PLUGIN_INCLUDE to the folders of CC, which will load the plugin.
AC_DEFUN([C2CUDA_CHECK_PLUGIN_HEADERS],
[AC_MSG_CHECKING([for GCC's plugin headers])
GCC_PLUGIN_DIR=`$CC -print-file-name=plugin`
GCC_PLUGIN_INCLUDE=$GCC_PLUGIN_DIR/include
AS_IF([test -f "$GCC_PLUGIN_INCLUDE/gcc-plugin.h"], [AC_MSG_RESULT([$GCC_PLUGIN_INCLUDE])],
  [AC_MSG_RESULT([no])
  C2CUDA_MISSING([the plugin headers of $CC], [gcc-$gcc_major-plugin-dev])])
AC_SUBST([GCC_PLUGIN_DIR])
AC_SUBST([GCC_PLUGIN_INCLUDE])
])

dnl Set NVCC, CUDA_INCLUDE (the folder of cuda.h) and the conditional HAVE_NVCC.  Either variable
dnl is empty if its subject is absent.
AC_DEFUN([C2CUDA_CHECK_NVCC],
[AC_ARG_WITH([nvcc],
  [AS_HELP_STRING([--with-nvcc=PATH], [the CUDA compiler to use; --without-nvcc for none])],
  [], [with_nvcc=check])
AS_CASE([$with_nvcc],
  [no], [NVCC=],
  [yes | check], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH$PATH_SEPARATOR/usr/local/cuda/bin])],
  [NVCC=`command -v "$with_nvcc"`])
AS_IF([test -n "$NVCC" && ! "$NVCC" --version >&AS_MESSAGE_LOG_FD 2>&1], [NVCC=])
AS_IF([test -z "$NVCC" && test "$with_nvcc" != no && test "$with_nvcc" != check],
  [C2CUDA_MISSING([a working nvcc], [nvidia-cuda-toolkit])])

CUDA_INCLUDE=
AS_IF([test -n "$NVCC"],
  [AC_MSG_CHECKING([for cuda.h])
  cuda_root=`readlink -f "$NVCC"`
  cuda_root=${cuda_root%/*/*}
  for folder in "$cuda_root/include" "$cuda_root"/targets/*/include /usr/include; do
    AS_IF([test -f "$folder/cuda.h"], [CUDA_INCLUDE=$folder; break])
  done
  AC_MSG_RESULT([${CUDA_INCLUDE:-no}])])
AC_SUBST([NVCC])
AC_SUBST([CUDA_INCLUDE])
AM_CONDITIONAL([HAVE_NVCC], [test -n "$NVCC"])
])
