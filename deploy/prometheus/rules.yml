# docs/operations.md says what to do about each.
groups:
  - name: fathom
    rules:
      - alert: FathomDown
        expr: up{job=~".*fathom.*"} == 0 or absent(up{job=~".*fathom.*"})
        for: 2m
        labels: { severity: critical }
        annotations: { summary: A server can't be scraped. }
      - alert: FathomHasNoModel
        expr: fathom_model_version < 0
        for: 5m
        labels: { severity: critical }
        annotations: { summary: A server has no model. }
      - alert: FathomModelRefused
        # A server that starts beside a damaged version has counted it before its first scrape.
        expr: >-
          increase(fathom_model_load_failures_total[15m]) > 0
          or (fathom_model_load_failures_total > 0 unless fathom_model_load_failures_total offset 15m)
        labels: { severity: warning }
        annotations: { summary: A model version was refused. }
      - alert: FathomVersionsDiffer
        expr: max by (job) (fathom_model_version) > min by (job) (fathom_model_version)
        for: 10m
        labels: { severity: warning }
        annotations: { summary: Replicas serve different versions. }
      - alert: FathomOverloaded
        expr: >-
          sum by (job) (rate(fathom_requests_total{code=~"RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED"}[5m]))
          / sum by (job) (rate(fathom_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations: { summary: Over 5% of requests are refused or expire. }
      - alert: FathomErrors
        expr: >-
          sum by (job) (rate(fathom_requests_total{code="INTERNAL"}[5m]))
          / sum by (job) (rate(fathom_requests_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations: { summary: Over 1% of requests fail inside the server. }
      - alert: FathomSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(fathom_request_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: One request in a hundred takes over a second. }
      - alert: FathomDrift
        expr: >-
          sum by (job) (rate(fathom_estimates_total{scale="relative"}[30m]))
          / sum by (job) (rate(fathom_estimates_total[30m])) > 0.2
        for: 30m
        labels: { severity: warning }
        annotations: { summary: Over 20% of replies are only relative. }
