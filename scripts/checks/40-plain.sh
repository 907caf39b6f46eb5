# The tests pass that would do less under the race detector: the longest runs, and
# some counts of allocations.
plain=$(go run ./scripts/plaintests $(go list -f '{{.Dir}}' ./...))
read -r pattern packages <<<"$plain"
go test -vet=off -run "$pattern" $packages
