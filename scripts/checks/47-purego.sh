# The packages with assembly kernels pass their tests on the portable twins.
go test -vet=off -tags purego $(git grep -l '^//go:build.*purego' -- '*.go' | sed 's|^|./|; s|/[^/]*$||' | sort -u)
