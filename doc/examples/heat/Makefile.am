ACLOCAL_AMFLAGS = -I m4 --install
AM_CFLAGS = $(C2CUDA_CFLAGS)

lib_LTLIBRARIES = libplate.la
libplate_la_SOURCES = plate.c plate.h

bin_PROGRAMS = heat
heat_SOURCES = heat.c
heat_LDADD = libplate.la

TESTS = heat
