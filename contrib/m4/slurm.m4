# TICKET_SLURM
# ------------
# Find Slurm's private headers, and decide whether to build the plugin.
# Sets the conditional WITH_SLURM and the shell variable slurm_summary, and
# substitutes SLURM_CPPFLAGS, SLURM_VERSION and slurmplugindir.
AC_DEFUN([TICKET_SLURM], [
AC_ARG_WITH([slurm],
  [AS_HELP_STRING([--without-slurm], [build sticket alone, without the plugin])])
AC_ARG_WITH([slurm-source],
  [AS_HELP_STRING([--with-slurm-source=DIR],
    [build the plugin against this Slurm source tree, which need not be
     configured, or against a folder filled by contrib/slurm-headers
     @<:@slurm-headers, if present@:>@])])
AC_ARG_WITH([slurm-plugin-dir],
  [AS_HELP_STRING([--with-slurm-plugin-dir=DIR],
    [install the plugin here @<:@LIBDIR/slurm@:>@])])

AS_CASE([$with_slurm_plugin_dir],
  [""], [slurmplugindir='${libdir}/slurm'],
  [/* | '$'*], [slurmplugindir=$with_slurm_plugin_dir],
  [AC_MSG_ERROR([--with-slurm-plugin-dir needs an absolute path])])
AS_CASE([$with_slurm], ["" | yes | no], [],
  [AC_MSG_ERROR([--with-slurm takes no folder; use --with-slurm-source=DIR])])

slurm_source=
AS_IF([test "x$with_slurm" = xno || test "x$with_slurm_source" = xno],
    [slurm_summary="no (--without-slurm)"],
  [test -n "$with_slurm_source"], [slurm_source=$with_slurm_source],
  [test -d slurm-headers], [slurm_source=slurm-headers],
  [test "x$with_slurm" = xyes],
    [AC_MSG_ERROR([the plugin needs --with-slurm-source=DIR])],
  [slurm_summary="no (it needs Slurm's private headers: give --with-slurm-source=DIR, or on Debian run '$srcdir/contrib/slurm-headers slurm-headers' and configure again)"])

AS_IF([test -n "$slurm_source"], [
  _TICKET_SLURM_VERSION
  _TICKET_SLURM_HEADERS
  _TICKET_SLURM_COMPILE
  _TICKET_SLURM_SUMMARY
])
AM_CONDITIONAL([WITH_SLURM], [test -n "$slurm_source"])
dnl Only tests link it, to submit thousands of jobs.
AC_CHECK_LIB([slurm], [slurm_init], [have_libslurm=$slurm_source])
AM_CONDITIONAL([WITH_LIBSLURM], [test -n "$have_libslurm"])
AC_SUBST([SLURM_CPPFLAGS])
AC_SUBST([SLURM_SOURCE], [$slurm_source])
AC_SUBST([SLURM_VERSION])
AC_SUBST([slurmplugindir])
])

# Make slurm_source absolute, and read the release from its META file.
AC_DEFUN([_TICKET_SLURM_VERSION], [
for slurm_file in META slurm/slurm_version.h.in src/slurmctld/slurmctld.h; do
  test -f "$slurm_source/$slurm_file" ||
    AC_MSG_ERROR([$slurm_source is not Slurm's source: it has no $slurm_file])
done
slurm_source=`cd "$slurm_source" && pwd`

AC_MSG_CHECKING([for Slurm's release])
slurm_major=`awk '$[]1 == "Major:" { print $[]2 + 0 }' "$slurm_source/META"`
slurm_minor=`awk '$[]1 == "Minor:" { print $[]2 + 0 }' "$slurm_source/META"`
slurm_micro=`awk '$[]1 == "Micro:" { print $[]2 + 0 }' "$slurm_source/META"`
SLURM_VERSION=`printf %d.%02d.%d $slurm_major $slurm_minor $slurm_micro`
slurm_number=`printf 0x%02x%02x%02x $slurm_major $slurm_minor $slurm_micro`
AC_MSG_RESULT([$SLURM_VERSION])
AS_VERSION_COMPARE([$SLURM_VERSION], [22.05.0],
  [AC_MSG_ERROR([the plugin needs Slurm 22.05 or later])])
])

# Stand in for the two headers that Slurm's own configure would make.
#
# Slurm's headers include "config.h", and under make they get ours, which is
# first on the path. So what they need from it goes on the command line, and
# the file made here only satisfies the #include while ours is out of reach.
# Without NDEBUG their assertions call functions that a production slurmctld
# does not have.
AC_DEFUN([_TICKET_SLURM_HEADERS], [
AS_MKDIR_P([slurm-include/slurm])
echo '/* Slurm needs only the -D options in SLURM_CPPFLAGS. */' \
  >slurm-include/config.h
sed "s/^@%:@undef SLURM_VERSION_NUMBER/@%:@define SLURM_VERSION_NUMBER $slurm_number/" \
  "$slurm_source/slurm/slurm_version.h.in" >conftest.h
cmp -s conftest.h slurm-include/slurm/slurm_version.h ||
  mv conftest.h slurm-include/slurm/slurm_version.h
rm -f conftest.h

SLURM_CPPFLAGS="-isystem `pwd`/slurm-include -isystem $slurm_source"
SLURM_CPPFLAGS="$SLURM_CPPFLAGS -DNDEBUG -D_GNU_SOURCE"
AC_C_BIGENDIAN([SLURM_CPPFLAGS="$SLURM_CPPFLAGS -DSLURM_BIGENDIAN"], [:])
])

AC_DEFUN([_TICKET_SLURM_COMPILE], [
slurm_saved_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$SLURM_CPPFLAGS $CPPFLAGS"
AC_MSG_CHECKING([whether Slurm's private headers compile])
AC_COMPILE_IFELSE(
  [AC_LANG_PROGRAM([[@%:@include "src/slurmctld/slurmctld.h"]],
    [[return sizeof(job_record_t) == 0;]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   AC_MSG_FAILURE([cannot compile with the headers in $slurm_source])])
m4_ifdef([TICKET_SLURM_PROBES], [TICKET_SLURM_PROBES])
CPPFLAGS=$slurm_saved_CPPFLAGS
])

# slurmctld refuses a plugin built for another release, so say so early.
AC_DEFUN([_TICKET_SLURM_SUMMARY], [
slurm_summary="yes, for Slurm $SLURM_VERSION ($slurm_source)"
slurm_installed=`(PATH=$PATH:/usr/sbin SLURM_CONF=/dev/null slurmctld -V) \
  2>/dev/null | awk '{ print $[]2 }'`
AS_CASE([$slurm_installed], ["" | "$SLURM_VERSION" | "$SLURM_VERSION"-*], [],
  [slurm_summary="$slurm_summary; the slurmctld installed here is $slurm_installed and will not load it"])
])
