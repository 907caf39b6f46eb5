# Each test that no other step runs passes under the race detector, which needs a C
# compiler on Linux and Windows.
plain=$(go run ./scripts/plaintests $(go list -f '{{.Dir}}' ./...))
read -r pattern _ <<<"$plain"
elsewhere=$(go list ./checks/tsinterop $(grep -v '^#' scripts/checks/serial-packages))
packages=$(go list ./... | grep -vxF "$elsewhere")

# Tests of sockets and browsers mostly wait, so more run at once than there are processors.
CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 REPGRAPH_REQUIRE_NODE=1 go test -vet=off -race -p $(($(getconf _NPROCESSORS_ONLN) + 1)) \
	-skip "$pattern|^TestAPI" $packages
