## c2cuda-report, which is left out where there is no Jansson.
page_assets = tools/page.css tools/page.js
EXTRA_DIST += $(page_assets)

if HAVE_JANSSON
bin_PROGRAMS += c2cuda-report
c2cuda_report_CPPFLAGS = $(AM_CPPFLAGS) -DC2CUDA_VERSION='"$(PACKAGE_VERSION)"'
c2cuda_report_CFLAGS = -std=gnu11 $(WARNING_FLAGS)
c2cuda_report_LDADD = libc2cuda-ir.la $(JANSSON_LIBS)
c2cuda_report_SOURCES = \
	tools/html.c tools/html.h tools/kernels.c tools/load.c tools/main.c tools/overview.c \
	tools/page.c tools/page.h tools/source.c tools/study.c tools/study.h tools/tables.c

BUILT_SOURCES += tools/assets.inc
CLEANFILES += tools/assets.inc
tools/assets.inc: $(page_assets)
	$(AM_V_GEN)$(MKDIR_P) tools && for file in $(page_assets); do \
	    echo "static const char page_$${file##*.}[] ="; \
	    sed 's/["\\?]/\\&/g; s/.*/    "&\\n"/' $(srcdir)/$$file || exit 1; \
	    echo ';'; \
	done >$@.new && mv $@.new $@
endif
