# The relevancy service, or a gateway: one static binary, run by a user with no rights.
# See docs/service.md and docs/cluster.md.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w" -o /repgraph ./cmd/repgraph

FROM scratch
COPY --from=build /repgraph /repgraph
USER 65532:65532
ENV REPGRAPH_POLICY=/etc/repgraph/policy.yaml
# No port is exposed: the service listens on loopback until REPGRAPH_LISTEN says otherwise.
ENTRYPOINT ["/repgraph"]
CMD ["serve"]
