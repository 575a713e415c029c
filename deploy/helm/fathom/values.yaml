image:
  repository: fathom # Build it from the Dockerfile, and push it to a registry of yours.
  tag: "" # By default, the chart's appVersion.
  pullSecrets: []

replicas: 2 # Without the autoscaler.
autoscaling:
  enabled: true
  minReplicas: 2
  maxReplicas: 10
  targetCpuPercent: 70
maxUnavailable: 1 # During voluntary disruptions.

# There is a worker for each CPU of the limit.
resources:
  requests: { cpu: "2", memory: 2560Mi }
  limits: { cpu: "2", memory: 2560Mi }

# Flags of fathom-server, without their dashes.
flags:
  memory-mib: 512
  max-megapixels: 64 # At full size, such an image needs 1.5 GB, on top of memory-mib.
  drain-seconds: 10
  same-camera: false # Set it if every image is from the camera that the model was trained on.

# The HTTP API and the try-it page, on port 8080 of the Service NAME-http.
http:
  enabled: false
  origins: [] # Pages of these other sites may call it, as in https://app.example.com.

# Without a claim, the starter model is served.
models:
  existingClaim: ""
  create: false # A ReadWriteMany claim, which outlives the release.
  size: 10Gi
  storageClassName: ""

# Names of Secrets. Changes to them are taken up without a restart.
tls:
  secret: "" # With tls.crt and tls.key.
  clientCaSecret: "" # With ca.crt; clients then need a certificate.
tokenSecret: "" # With the key `token`: one token on each line.

serviceMonitor:
  enabled: false # It needs the Prometheus operator.
  labels: {}

trainer:
  enabled: false
  schedule: "0 3 * * *"
  deadlineSeconds: 21600
  dataClaim: "" # Mounted at /data.
  datasets: [/data/train]
  # Flags of fathom-train, such as `validate: /data/val`, or `keep: 5`.
  flags: {}
  resources:
    requests: { cpu: "2", memory: 4Gi }
    limits: { cpu: "2", memory: 4Gi }

nodeSelector: {}
tolerations: []
