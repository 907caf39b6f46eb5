# Every Go file is formatted.
unformatted=$(find . \( -name '.?*' -o -name node_modules \) -prune -o -name '*.go' -exec gofmt -l {} +)
if [[ -n $unformatted ]]; then
	printf 'run gofmt -w on:\n%s\n' "$unformatted" >&2
	exit 1
fi
