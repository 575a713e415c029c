# Values that turn on every part of the chart.
models: { create: true }
tls: { secret: server, clientCaSecret: clients }
http: { enabled: true, origins: ["https://app.example.com"] }
tokenSecret: tokens
serviceMonitor: { enabled: true, labels: { release: monitoring } }
trainer: { enabled: true, dataClaim: recordings, flags: { keep: 5, validate: /data/val } }
