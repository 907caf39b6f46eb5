# The example games play through gateways, on an embedded NATS. Their mains for that
# have a build tag, so that their other tests need not link NATS.
games=(./examples/cards ./examples/openworld ./examples/shooter)
go vet -tags cluster "${games[@]}"
mkdir -p "$TOOLS/clustered"
go build -tags cluster -ldflags=-s -o "$TOOLS/clustered" "${games[@]}"
playing=()
for game in "${games[@]##*/}"; do
	"$TOOLS/clustered/$game" >"$TOOLS/clustered/$game.log" &
	playing+=($!)
done
go test -tags cluster -run Border ./examples/openworld
for pid in "${playing[@]}"; do
	wait "$pid"
done
for game in "${games[@]##*/}"; do
	if ! grep -q '^bot0 ' "$TOOLS/clustered/$game.log"; then
		echo "through gateways, the first bot of $game was told nothing" >&2
		exit 1
	fi
done
