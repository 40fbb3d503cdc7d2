ACLOCAL_AMFLAGS = -I contrib/m4

AM_CPPFLAGS = -I$(top_srcdir)/src $(JSONC_CFLAGS) $(SMARTCOLS_CFLAGS) \
	$(ZLIB_CFLAGS)
# Without contraction, machines with and without FMA compute the same figures.
AM_CFLAGS = -std=gnu11 -pthread -ffp-contract=off -fvisibility=hidden \
	$(WARNINGS)

noinst_LTLIBRARIES =
EXTRA_PROGRAMS =
EXTRA_DIST =
CLEANFILES =
TESTS =

# All that sticket is made of, in the order of dependence.
sticket_libs = \
	src/render/librender.la \
	src/analysis/libanalysis.la \
	src/sim/libsim.la \
	src/read/libread.la \
	src/core/libcore.la \
	$(JSONC_LIBS) $(SMARTCOLS_LIBS) $(ZLIB_LIBS) -lm

include src/core/Makemodule.am
include src/read/Makemodule.am
include src/sim/Makemodule.am
include src/analysis/Makemodule.am
include src/render/Makemodule.am
include src/cli/Makemodule.am
include plugins/ticket/Makemodule.am
include contrib/Makemodule.am
include doc/Makemodule.am
include testsuite/Makemodule.am
