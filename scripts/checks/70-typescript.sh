# The TypeScript and JavaScript are formatted and pass Biome and tsc; the client
# passes its tests on each version of Node, and against Go; its package works with the
# oldest TypeScript that it names; and the example game's committed bundle is current.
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
npm run -s build:tests
for major in 20 22 24; do
	echo "Node $major"
	../../scripts/node "$major" --enable-source-maps --test --test-reporter=spec build/*.test.js | sed '/^ *✔/d'
done
REPGRAPH_REQUIRE_NODE=1 go test -vet=off -count=1 ../../checks/tsinterop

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
oldest=$(node -p 'require("./package.json").typeScriptVersion')
cd "$scratch"
echo '{"type": "module"}' >package.json
npm install -s --offline --ignore-scripts ./*.tgz
options=(--strict --module nodenext --target es2022 --rewriteRelativeImportExtensions)
npx --yes --package "typescript@$oldest" tsc "${options[@]}" --noEmit types.ts
"$tsc" "${options[@]}" types.ts
node --input-type=module -e 'import { newClient } from "./zoo.js"; newClient().receive();'
