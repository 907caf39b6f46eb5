# The linters of .golangci.yml find nothing.
version=2.15.0
for lint in "$TOOLS/golangci-lint" golangci-lint ""; do
	if [[ -n $lint && $("$lint" version --short 2>/dev/null) == "$version" ]]; then
		break
	fi
done
if [[ -z $lint ]]; then
	echo "installing golangci-lint $version in .cache, which takes a few minutes"
	GOBIN=$TOOLS go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
	lint=$TOOLS/golangci-lint
fi
"$lint" run --allow-parallel-runners ./...
