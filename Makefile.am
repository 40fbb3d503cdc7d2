ACLOCAL_AMFLAGS = -I contrib/m4

AM_CPPFLAGS = -I$(top_srcdir)/src $(JSONC_CFLAGS) $(SMARTCOLS_CFLAGS) \
	$(XML_CFLAGS) $(ZLIB_CFLAGS)
# Without contraction, machines with and without FMA compute the same figures.
AM_CFLAGS = -std=gnu11 -pthread -ffp-contract=off -fvisibility=hidden \
	$(WARNINGS)

ARFLAGS = cr

commands =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
EXTRA_PROGRAMS =
EXTRA_DIST =
CLEANFILES =
TESTS =

# All that sticket is made of, in the order of dependence.
sticket_libs = \
	src/cmd/libcmd.a \
	src/render/librender.a \
	src/analysis/libanalysis.a \
	src/fit/libfit.a \
	src/sim/libsim.a \
	src/read/libread.a \
	src/core/libcore.la \
	src/util/libutil.la \
	$(JSONC_LIBS) $(SMARTCOLS_LIBS) $(XML_LIBS) $(ZLIB_LIBS) -lm

include src/util/Makemodule.am
include src/core/Makemodule.am
include src/read/Makemodule.am
include src/fit/Makemodule.am
include src/sim/Makemodule.am
include src/analysis/Makemodule.am
include src/render/Makemodule.am
include src/cli/Makemodule.am
include src/cmd/Makemodule.am
include plugins/ticket/Makemodule.am
include contrib/Makemodule.am
include doc/Makemodule.am
include testsuite/Makemodule.am
