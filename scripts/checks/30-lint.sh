# The linters of .golangci.yml find nothing.
version=2.12.2
prefix=$TOOLS/golangci-lint-$version
if [[ ! -x $prefix/bin/golangci-lint ]]; then
	if ! { command -v micromamba && micromamba create -q -y -p "$prefix" -c conda-forge "golangci-lint=$version"; } >/dev/null; then
		echo "building golangci-lint $version in .cache, which takes a few minutes"
		GOBIN=$prefix/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
	fi
fi
# The cache names files by their full paths, so one that another checkout filled reports that checkout's files.
export GOLANGCI_LINT_CACHE=$PWD/.cache/lint
"$prefix/bin/golangci-lint" run --allow-parallel-runners ./...
cd tools/protogen
"$prefix/bin/golangci-lint" run --allow-parallel-runners .
