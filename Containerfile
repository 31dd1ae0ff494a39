# podman build -t hca-exporter .      or: docker build -f Containerfile -t hca-exporter .
FROM debian:12-slim AS build
WORKDIR /source
COPY scripts/install-packages scripts/
RUN scripts/install-packages run package
COPY . .
RUN scripts/package --output /package

FROM debian:12-slim
RUN --mount=from=build,source=/package,target=/package \
    apt-get update \
    && apt-get install -y --no-install-recommends /package/*.deb ibverbs-providers \
    && rm -rf /var/lib/apt/lists/*
USER 65534:65534
EXPOSE 9791
ENTRYPOINT ["/usr/bin/hca-exporter"]
