# Alerts on the metrics of sticket-metrics(1), written every five minutes.
groups:
  - name: slurm-ticket
    rules:
      - alert: SticketFailing
        expr: sticket_up == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: sticket cannot read the cluster
          description: See "journalctl -u sticket-metrics" on {{ $labels.instance }}.

      - alert: SticketStale
        expr: >-
          time() - sticket_last_run_timestamp_seconds > 20 * 60
          or absent(sticket_last_run_timestamp_seconds)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: sticket's metrics are old or missing
          description: See "systemctl status sticket-metrics.timer".

      - alert: SlurmJobStarving
        expr: sticket_oldest_wait_seconds > 7 * 86400
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: A job has waited its turn in {{ $labels.partition }} for over a week
          description: '"sticket why" and "sticket check" name the cause.'

      - alert: SlurmAllocationNearlySpent
        expr: sticket_limit_used_ratio{limit=~"GrpTRESMins|GrpWall"} > 0.9
        for: 1h
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.owner }} has used over 90% of its {{ $labels.limit }}'
          description: '"sticket limits" says when it runs out.'

      - alert: SlurmPolicyError
        expr: sticket_check_findings{severity="error"} > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A priority setting does not do what it says ({{ $labels.check }})
          description: '"sticket check" gives the remedy.'
