ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -I$(srcdir) -I$(builddir)
AM_CFLAGS = $(WARNING_FLAGS)
AM_CXXFLAGS = $(WARNING_FLAGS)
# GCC's plugin headers have PACKAGE_ macros of their own.
DEFS =

bin_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
noinst_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = README.md .clang-format .clang-tidy build-aux/lint.sh build-aux/packages.sh \
	build-aux/register-plugin.sh build-aux/toolchains.sh build-aux/try.sh

include doc/local.mk
include integration/local.mk
include passes/local.mk
include plugin/local.mk
include rules/local.mk
include runtime/local.mk
include tools/local.mk
include testsuite/local.mk
include testsuite/bench/local.mk
include testsuite/gpusim/local.mk
include testsuite/runtime/local.mk

# GCC names a plugin after its file, and -fplugin-arg-c2cuda-... needs that name to be c2cuda.
all-local: libc2cuda-loader.la
	@$(LN_S) -f libc2cuda-loader.so .libs/c2cuda.so
	@rm -f .libs/c2cuda-rules && $(LN_S) '$(abs_top_srcdir)/rules' .libs/c2cuda-rules

REGISTER_PLUGIN = DESTDIR='$(DESTDIR)' $(SHELL) $(srcdir)/build-aux/register-plugin.sh

install-exec-hook:
	$(REGISTER_PLUGIN) add '$(libdir)' '$(GCC_PLUGIN_DIR)'

uninstall-hook:
	$(REGISTER_PLUGIN) remove '$(libdir)' '$(GCC_PLUGIN_DIR)'
	for folder in '$(cmakedir)' '$(hand_exampledir)' '$(heat_exampledir)' '$(examplesdir)' \
		'$(docdir)' '$(rulesdir)' '$(pkgdatadir)'; do \
		test ! -d '$(DESTDIR)'"$$folder" || rmdir --ignore-fail-on-non-empty '$(DESTDIR)'"$$folder"; \
	done
