# SYNOPSIS
#
#   AX_C2CUDA([ARGUMENTS], [ACTION-IF-FOUND], [ACTION-IF-NOT-FOUND])
#
# DESCRIPTION
#
#   Looks for a c2cuda plugin that $CC can load, and sets the output variable
#   C2CUDA_CFLAGS.  Put that in AM_CFLAGS, or in a target's own CFLAGS.
#
#   ARGUMENTS are words for the plugin, such as "regions=auto targets=cpu".
#   The person who configures can add more, in C2CUDA_ARGUMENTS.
#
#   By default the plugin is used if pkg-config or the dynamic loader knows
#   it.  --enable-c2cuda=FILE names it, and --disable-c2cuda leaves it out.
#   Its absence is never an error, but --enable-c2cuda makes it a warning.
#   C2CUDA_CFLAGS then only keeps GCC and Clang quiet about the pragmas.
#
# LICENSE
#
#   SPDX-License-Identifier: MIT-0

#serial 1

AC_DEFUN([AX_C2CUDA],
[AC_REQUIRE([AC_PROG_CC])dnl
AC_ARG_ENABLE([c2cuda],
  [AS_HELP_STRING([--enable-c2cuda@<:@=FILE@:>@],
    [run loops in parallel with the c2cuda plugin for GCC @<:@default: if it is found@:>@])],
  [], [enable_c2cuda=auto])
AC_ARG_VAR([C2CUDA_ARGUMENTS], [words for the c2cuda plugin, such as "targets=cpu"])dnl
AC_MSG_CHECKING([for the c2cuda plugin])
ax_c2cuda=no
AS_CASE([$enable_c2cuda],
  [no], [],
  [yes | auto],
    [ax_c2cuda_flag=`${PKG_CONFIG:-pkg-config} --cflags c2cuda 2>&AS_MESSAGE_LOG_FD`
    for ax_c2cuda_flag in $ax_c2cuda_flag -fplugin=c2cuda.so; do
      _AX_C2CUDA_TRY([$1], [break])
    done],
  [AS_CASE([$enable_c2cuda], [[[!/]]*/*], [enable_c2cuda=`pwd`/$enable_c2cuda])
  ax_c2cuda_flag=-fplugin=$enable_c2cuda
  _AX_C2CUDA_TRY([$1])])
AC_MSG_RESULT([$ax_c2cuda])
AS_IF([test "$ax_c2cuda" != no],
  [C2CUDA_CFLAGS=$ax_c2cuda
  $2],
  [C2CUDA_CFLAGS=
  AS_IF([test "$GCC" = yes], [C2CUDA_CFLAGS=-Wno-unknown-pragmas])
  AS_CASE([$enable_c2cuda], [no | auto], [],
    [AC_MSG_WARN([$CC cannot use c2cuda, so loops stay sequential; config.log says why])])
  $3])
AC_SUBST([C2CUDA_CFLAGS])dnl
])

# _AX_C2CUDA_TRY(ARGUMENTS, [ACTION-IF-IT-LOADS])
# If $ax_c2cuda_flag loads the plugin, set ax_c2cuda to that flag and those of the arguments.
AC_DEFUN([_AX_C2CUDA_TRY],
[for ax_c2cuda_word in m4_normalize([$1]) $C2CUDA_ARGUMENTS; do
  ax_c2cuda_flag="$ax_c2cuda_flag -fplugin-arg-c2cuda-$ax_c2cuda_word"
done
ax_c2cuda_cflags=$CFLAGS
CFLAGS="$ax_c2cuda_flag $CFLAGS"
AC_LANG_PUSH([C])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int loaded = __C2CUDA__;]])], [ax_c2cuda=$ax_c2cuda_flag])
AC_LANG_POP([C])
CFLAGS=$ax_c2cuda_cflags
AS_IF([test "$ax_c2cuda" != no], [$2])
])
