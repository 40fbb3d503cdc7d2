# TICKET_SLURM_PROBES
# -------------------
# Members of Slurm's private structures that come and go, even inside a series.
# plugins/ticket/compat.c uses the results.
AC_DEFUN([TICKET_SLURM_PROBES], [
AC_CHECK_MEMBERS([job_record_t.part_prio,
                  job_record_t.prio_mult,
                  job_record_t.qos_list,
                  priority_factors_object_t.step_id,
                  slurmdb_used_limits_t.tres_run_secs], [], [],
  [[@%:@include "src/slurmctld/slurmctld.h"]])
])
