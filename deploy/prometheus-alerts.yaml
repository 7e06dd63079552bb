# Example rules. Every process reports the gauges of the whole installation, hence max().
groups:
  - name: earshot
    rules:
      - alert: EarshotCannotStoreReports
        expr: min(earshot_database_writable) == 0 or sum(rate(earshot_refusals_total{error="unavailable", route=~"/api/.*"}[5m])) > 0
        for: 2m
        labels: {severity: page}
        annotations: {summary: "Agents get 503: Postgres is down or full, or Earshot is overloaded."}
      - alert: EarshotBacklogIsOld
        expr: max(earshot_backlog_oldest_seconds) > 300
        for: 5m
        labels: {severity: page}
        annotations: {summary: "Reports wait for triage, so critical ones do not alert. Check Temporal and the workers."}
      - alert: EarshotDeliveriesAreParked
        expr: max(earshot_deliveries_parked) > 0
        for: 10m
        labels: {severity: page}
        annotations: {summary: "A destination refuses Earshot. Run earshot doctor."}
      - alert: EarshotTriageIsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(earshot_triage_seconds_bucket[10m]))) > 30
        for: 15m
        labels: {severity: ticket}
        annotations: {summary: "Triage is falling behind. Add workers."}
      - alert: EarshotReportIsParked
        expr: max(earshot_jobs_parked) > 0
        labels: {severity: ticket}
        annotations: {summary: "A report keeps failing triage. The health page gives the cause."}
      - alert: EarshotConfigWasRefused
        expr: max(earshot_config_rejected) == 1
        for: 10m
        labels: {severity: ticket}
        annotations: {summary: "The config file does not load, and the next start will fail."}
      - alert: EarshotIsStillPaused
        expr: max(earshot_paused) == 1
        for: 4h
        labels: {severity: ticket}
        annotations: {summary: "Outbound writes have been paused for hours."}
