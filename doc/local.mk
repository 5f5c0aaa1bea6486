dist_man_MANS = doc/man/c2cuda.1 doc/man/c2cuda-report.1 doc/man/c2cuda.3 \
	doc/man/c2cuda-env.7
doc_DATA = $(wildcard $(srcdir)/doc/*.md $(srcdir)/doc/*.svg $(srcdir)/doc/*.txt)
EXTRA_DIST += doc
