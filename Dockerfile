# docs/operations.md says how to run it, and what has been tested.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl
WORKDIR /src
COPY dev environment.yml ./
COPY tools/dev tools/dev
RUN ./dev setup
COPY . .
RUN ./dev build
# WITH=fathom-video adds that program, and FFmpeg, which is under the GPL.
ARG WITH
RUN deploy/stage.sh build/bin /image $WITH

FROM scratch
COPY --from=build /image /
USER 65532:65532
ENV PATH=/usr/bin \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    FATHOM_CACHE=/usr/share/fathom \
    FATHOM_LISTEN=0.0.0.0:50051 \
    FATHOM_PROBES=0.0.0.0:50052 \
    FATHOM_METRICS=0.0.0.0:9464
# HTTP is off unless FATHOM_HTTP=0.0.0.0:8080 is given.
EXPOSE 50051 50052 8080 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s \
  CMD ["fathom", "health", "--server", "127.0.0.1:50052", "--timeout", "3"]
CMD ["fathom-server"]
