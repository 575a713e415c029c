apiVersion: 1
providers:
  - { name: fathom, type: file, options: { path: /etc/grafana/dashboards } }
