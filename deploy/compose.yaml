# docker compose -f deploy/compose.yaml up; see docs/operations.md.
name: fathom
services:
  fathom:
    build: ..
    image: fathom
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped
    stop_grace_period: 30s
    ports: ["127.0.0.1:50051:50051"]
    # Without these, it serves the starter model.
    # volumes: [../models:/models:ro]
    # environment:
    #   FATHOM_MODELS: /models
    #   FATHOM_SAME_CAMERA: "true" # Only if every image is from the camera of training.

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fathom.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/fathom.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/fathom.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/fathom.json:ro

volumes:
  prometheus:
