FROM golang:1.27.3-bookworm AS build
ENV GOEXPERIMENT=simd
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN --mount=type=cache,target=/root/.cache/go-build make build VERSION="$VERSION" && mkdir /data
RUN bin/earshot model fetch /model

# The image holds no Postgres, so it needs EARSHOT_DATABASE_URL.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /usr/share/zoneinfo /usr/share/zoneinfo
COPY --from=build --chown=65532:65532 /data /data
COPY --from=build /src/bin/earshot /usr/local/bin/earshot
COPY --from=build /model /usr/share/earshot/model
USER 65532:65532
ENV PATH=/usr/local/bin EARSHOT_LISTEN=0.0.0.0:8080 EARSHOT_DATA_DIR=/data EARSHOT_MODEL_DIR=/usr/share/earshot/model
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["earshot", "ready"]
ENTRYPOINT ["earshot"]
CMD ["serve"]
