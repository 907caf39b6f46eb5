# Each test that no other step runs passes under the race detector, which needs a C
# compiler on Linux and Windows.
plain=$(go run ./scripts/plaintests $(go list -f '{{.Dir}}' ./...))
read -r pattern _ <<<"$plain"
packages=$(go list ./... | grep -v '/checks/tsinterop$') # see the typescript step

# Tests of sockets and browsers mostly wait, so more run at once than there are processors.
CGO_ENABLED=1 REPGRAPH_REQUIRE_NODE=1 go test -vet=off -race -p $(($(getconf _NPROCESSORS_ONLN) + 1)) \
	-skip "$pattern|^TestAPI" $packages
