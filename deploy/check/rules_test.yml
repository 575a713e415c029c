rule_files: [../prometheus/rules.yml]
tests:
  - name: a healthy service raises nothing
    interval: 1m
    input_series:
      - { series: 'up{job="fathom"}', values: 1x60 }
      - { series: 'fathom_model_version{job="fathom", instance="a"}', values: 3x60 }
      - { series: 'fathom_model_version{job="fathom", instance="b"}', values: 3x60 }
      - { series: 'fathom_model_load_failures_total{job="fathom"}', values: 1x60 }
      - { series: 'fathom_requests_total{job="fathom", code="OK"}', values: 0+1000x60 }
      - { series: 'fathom_requests_total{job="fathom", code="RESOURCE_EXHAUSTED"}', values: 0+10x60 }
      - { series: 'fathom_requests_total{job="fathom", code="INTERNAL"}', values: 0+1x60 }
      - { series: 'fathom_request_duration_seconds_bucket{job="fathom", le="1"}', values: 0+999x60 }
      - { series: 'fathom_request_duration_seconds_bucket{job="fathom", le="5"}', values: 0+1000x60 }
      - { series: 'fathom_request_duration_seconds_bucket{job="fathom", le="+Inf"}', values: 0+1000x60 }
      - { series: 'fathom_estimates_total{job="fathom", scale="metric"}', values: 0+1000x60 }
      - { series: 'fathom_estimates_total{job="fathom", scale="relative"}', values: 0+30x60 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 1h, exp_samples: [] }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'up{job="fathom"}', values: 0x60 }
      - { series: 'fathom_model_version{job="fathom", instance="a"}', values: -1x60 }
      - { series: 'fathom_model_version{job="fathom", instance="b"}', values: 3x60 }
      - { series: 'fathom_model_load_failures_total{job="fathom"}', values: 0x50 1x10 }
      - { series: 'fathom_requests_total{job="fathom", code="OK"}', values: 0+1000x60 }
      - { series: 'fathom_requests_total{job="fathom", code="RESOURCE_EXHAUSTED"}', values: 0+100x60 }
      - { series: 'fathom_requests_total{job="fathom", code="INTERNAL"}', values: 0+20x60 }
      - { series: 'fathom_request_duration_seconds_bucket{job="fathom", le="1"}', values: 0+900x60 }
      - { series: 'fathom_request_duration_seconds_bucket{job="fathom", le="5"}', values: 0+1000x60 }
      - { series: 'fathom_request_duration_seconds_bucket{job="fathom", le="+Inf"}', values: 0+1000x60 }
      - { series: 'fathom_estimates_total{job="fathom", scale="metric"}', values: 0+1000x60 }
      - { series: 'fathom_estimates_total{job="fathom", scale="relative"}', values: 0+500x60 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1h
        exp_samples:
          - { labels: '{alertname="FathomDown"}', value: 1 }
          - { labels: '{alertname="FathomHasNoModel"}', value: 1 }
          - { labels: '{alertname="FathomModelRefused"}', value: 1 }
          - { labels: '{alertname="FathomVersionsDiffer"}', value: 1 }
          - { labels: '{alertname="FathomOverloaded"}', value: 1 }
          - { labels: '{alertname="FathomErrors"}', value: 1 }
          - { labels: '{alertname="FathomSlow"}', value: 1 }
          - { labels: '{alertname="FathomDrift"}', value: 1 }
