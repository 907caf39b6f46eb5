# The tests pass that would do less under the race detector: the longest runs, and
# some counts of allocations. So do those in which it could find nothing.
plain=$(go run ./scripts/plaintests $(go list -f '{{.Dir}}' ./...))
read -r pattern packages <<<"$plain"
go test -vet=off -run "$pattern" $packages
go test -vet=off -skip "$pattern|^TestAPI" $(grep -v '^#' scripts/checks/serial-packages)
