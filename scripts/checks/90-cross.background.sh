# Everything builds where there is no AVX2, where there are no batched sends, and
# where an int has 32 bits; and what a client imports builds for a browser.

# Nothing is run, so optimizing would only take time, as would linking every example.
for target in windows/arm64 linux/386; do
	echo "$target"
	export GOOS=${target%/*} GOARCH=${target#*/}
	go list -export -gcflags='all=-N -l -dwarf=false' ./... >/dev/null
	go build -gcflags='all=-N -l -dwarf=false' -ldflags=-s -o /dev/null ./cmd/repgraph
done

# With the default flags, this shares its compiled packages with the WebSocket client's test.
echo js/wasm
GOOS=js GOARCH=wasm go build ./replication/... ./replay ./netcore/websocket ./netcore/memory
