# Adds the HTTP API and the try-it page to compose.yaml; see docs/operations.md.
services:
  fathom:
    ports: ["127.0.0.1:8080:8080"]
    environment:
      FATHOM_HTTP: 0.0.0.0:8080
