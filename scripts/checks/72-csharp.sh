# The C# client passes its tests under .NET and Mono, against Go; its sample plays; and a steady frame allocates nothing.
# What lacks its runtime is skipped, unless REPGRAPH_REQUIRE_CSHARP is set.
source scripts/checks/csharp-tools
if [[ $runtimes != "dotnet mono" ]]; then
	echo "SKIPPED: the C# tests${runtimes:+ under Mono}; see \"C#\" in docs/contributing.md" | tee -a "$SKIPPED"
	[[ -z ${REPGRAPH_REQUIRE_CSHARP:-} ]]
fi
if [[ -z $runtimes ]]; then
	exit 0
fi

with_libraries="env LD_LIBRARY_PATH=$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
REPGRAPH_CSHARP_RUNTIMES=$runtimes go test -vet=off -count=1 -exec "$with_libraries" -run CSharp ./checks/tsinterop ./examples/browser

crowd=clients/csharp/.build/crowd.json
go run ./checks/tsinterop/crowd >"$crowd"
for runtime in $runtimes; do
	"$runtime" clients/csharp/.build/bin/Repgraph.Tests/release/Repgraph.Tests.dll Benchmark "$crowd" 1 >/dev/null
done
