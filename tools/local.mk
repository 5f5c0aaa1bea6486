## c2cuda-report and c2cuda-tune, which are left out where there is no Jansson.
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

bin_PROGRAMS += c2cuda-tune
c2cuda_tune_CPPFLAGS = $(c2cuda_report_CPPFLAGS) -DC2CUDA_LIBDIR='"$(libdir)"'
c2cuda_tune_CFLAGS = $(c2cuda_report_CFLAGS) -ffp-contract=off
c2cuda_tune_LDADD = libc2cuda-tuning.la libc2cuda-ir.la $(JANSSON_LIBS) -lm
c2cuda_tune_SOURCES = \
	tools/tune/answer.c tools/tune/answer.h tools/tune/assess.c tools/tune/assess.h \
	tools/tune/belief.c tools/tune/belief.h \
	tools/tune/history.c tools/tune/history.h tools/tune/lab.c tools/tune/lab.h \
	tools/tune/learn.c tools/tune/learn.h tools/tune/machine.c tools/tune/machine.h \
	tools/tune/main.c tools/tune/program.c tools/tune/program.h tools/tune/search.c \
	tools/tune/search.h tools/tune/series.c tools/tune/series.h tools/tune/session.c \
	tools/tune/session.h tools/tune/store.c tools/tune/store.h tools/tune/system.c \
	tools/tune/system.h

BUILT_SOURCES += tools/assets.inc
CLEANFILES += tools/assets.inc
tools/assets.inc: $(page_assets)
	$(AM_V_GEN)$(MKDIR_P) tools && for file in $(page_assets); do \
	    echo "static const char page_$${file##*.}[] ="; \
	    sed 's/["\\?]/\\&/g; s/.*/    "&\\n"/' $(srcdir)/$$file || exit 1; \
	    echo ';'; \
	done >$@.new && mv $@.new $@
endif
