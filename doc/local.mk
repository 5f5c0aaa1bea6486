dist_man_MANS = doc/man/c2cuda.1 doc/man/c2cuda-report.1 doc/man/c2cuda.3 \
	doc/man/c2cuda-env.7 doc/man/c2cuda-tune.1
doc_DATA = $(wildcard $(srcdir)/doc/*.md $(srcdir)/doc/*.svg $(srcdir)/doc/*.txt)
EXTRA_DIST += doc

examplesdir = $(docdir)/examples
examples_DATA = doc/examples/matrix-product.c doc/examples/nearest.c
hand_exampledir = $(examplesdir)/hand-written
hand_example_DATA = doc/examples/hand-written/add.c doc/examples/hand-written/add.cl \
	doc/examples/hand-written/add.cu
heat_exampledir = $(examplesdir)/heat
heat_example_DATA = doc/examples/heat/CMakeLists.txt doc/examples/heat/Makefile.am \
	doc/examples/heat/configure.ac doc/examples/heat/heat.c doc/examples/heat/plate.c \
	doc/examples/heat/plate.h
