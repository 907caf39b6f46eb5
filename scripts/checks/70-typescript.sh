# The TypeScript and JavaScript are formatted and pass Biome and tsc; the client
# passes its tests, alone and against Go, and works from its package; and the
# example game's committed bundle is current.
cd clients/ts
if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
	npm ci --ignore-scripts --no-audit --no-fund
fi
if git grep -n '"resolved"' -- ':/*package-lock.json'; then
	echo "a lock file names a registry; remove those lines" >&2
	exit 1
fi
npm run -s lint
npm run -s types
npm test -s
REPGRAPH_REQUIRE_NODE=1 go test -vet=off -count=1 ../../internal/tsinterop

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
npm run -s game -- --outfile="$scratch/game.min.js"
if ! cmp -s "$scratch/game.min.js" ../../examples/browser/static/game.min.js; then
	echo 'the bundle of examples/browser is out of date; run "npm run game" in clients/ts' >&2
	exit 1
fi

# A new project installs the package, and compiles and runs against it.
npm pack -s --pack-destination "$scratch"
cp test/zoo.ts test/zoo.gen.ts test/types.ts "$scratch"
tsc=$PWD/node_modules/.bin/tsc
cd "$scratch"
echo '{"type": "module"}' >package.json
npm install -s --offline --ignore-scripts ./*.tgz
"$tsc" --strict --module nodenext --target es2022 --rewriteRelativeImportExtensions types.ts
node --input-type=module -e 'import { newClient } from "./zoo.js"; newClient().receive();'
