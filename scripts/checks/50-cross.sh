# Everything builds where there is no AVX2, and where there are no batched sends.
# Nothing is run, so optimizing would only take time.
for target in linux/arm64 windows/amd64; do
	GOOS=${target%/*} GOARCH=${target#*/} go build -gcflags='all=-N -l -dwarf=false' -ldflags=-s ./...
done
