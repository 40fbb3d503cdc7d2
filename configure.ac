AC_PREREQ([2.69])
AC_INIT([slurm-ticket], [0.2.0])
AC_CONFIG_SRCDIR([src/core/model.c])
AC_CONFIG_AUX_DIR([contrib/aux])
AC_CONFIG_MACRO_DIR([contrib/m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])

AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat warnings in the source as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wpointer-arith -Wformat=2 -Wstrict-prototypes"
WARNINGS="$WARNINGS -Wmissing-prototypes -Wvla -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

PKG_CHECK_MODULES([JSONC], [json-c >= 0.13])
PKG_CHECK_MODULES([SMARTCOLS], [smartcols >= 2.32])
PKG_CHECK_MODULES([XML], [libxml-2.0 >= 2.9])
PKG_CHECK_MODULES([ZLIB], [zlib])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
  [have_check="no (the Check library is missing)"])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

TICKET_SLURM

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([sticket:         yes])
AC_MSG_NOTICE([priority/ticket: $slurm_summary])
AC_MSG_NOTICE([unit tests:      $have_check])
