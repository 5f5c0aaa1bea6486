AC_PREREQ([2.69])
AC_INIT([c2cuda], [0.1.0])
AC_CONFIG_SRCDIR([runtime/abi.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects nostdinc tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC([gcc])
C2CUDA_CHECK_GCC
AC_PROG_CXX(["g++-$gcc_major" g++])
C2CUDA_CHECK_CXX
AC_PROG_LN_S
AM_PROG_AR
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
LT_INIT([disable-static])
AS_IF([test "$enable_shared" != yes], [AC_MSG_ERROR([a GCC plugin must be a shared library])])

C2CUDA_CHECK_GMP
C2CUDA_CHECK_ISL
C2CUDA_CHECK_PLUGIN_HEADERS
C2CUDA_CHECK_NVCC
C2CUDA_CHECK_JANSSON

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_FLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

AC_ARG_WITH([pkgconfigdir],
  [AS_HELP_STRING([--with-pkgconfigdir=DIR], [where the .pc files go @<:@LIBDIR/pkgconfig@:>@])],
  [pkgconfigdir=$withval], [pkgconfigdir='${libdir}/pkgconfig'])
AC_SUBST([pkgconfigdir])

AC_CONFIG_FILES([Makefile])
m4_foreach_w([file], [c2cuda.pc libc2cuda.pc c2cuda-config.cmake c2cuda-config-version.cmake],
  [AC_CONFIG_FILES(file:integration/file.in)])
AC_OUTPUT

AC_MSG_NOTICE([c2cuda will be built for $CC $gcc_version; nvcc: ${NVCC:-none, so no CUDA code}])
AS_IF([test -z "$JANSSON_LIBS"],
  [AC_MSG_NOTICE([c2cuda-report is left out, and c2cuda-tune, as Jansson is missing.  On Debian or Ubuntu: apt-get install libjansson-dev])])
