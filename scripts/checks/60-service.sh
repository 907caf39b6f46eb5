# The service's generated code is current, and the binary that the Dockerfile
# builds is static, stops on SIGTERM and serves the Node example.
go -C tools/protogen run . -check
go build -o "$TOOLS/repgraph-static" ./cmd/repgraph
npm --prefix examples/node-service ci --ignore-scripts --no-audit --no-fund
TEST_STATIC_BINARY=$TOOLS/repgraph-static go test -vet=off -count=1 -run '^TestBinary' ./cmd/repgraph
