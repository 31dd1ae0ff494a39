# scripts/release builds this. By hand: packaging/build-portable amd64 && podman build -t hca-exporter .
FROM scratch
ARG TARGETARCH
# The program, glibc, libmnl, libcrypt and their notices. There is no shell.
COPY build-release/$TARGETARCH/image/ /
USER 65534:65534
EXPOSE 9791
ENTRYPOINT ["/usr/bin/hca-exporter"]
