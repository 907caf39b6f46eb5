# The C# client, its tests and its samples build with no warning. A new project can install its package,
# and fails to compile if it misspells a name.
# The .NET SDK, Mono and libsodium come from conda-forge if micromamba is at hand, and otherwise from the machine.
scripts/unity-meta --check
if [[ ! -x $TOOLS/csharp/bin/mono ]] && command -v micromamba >/dev/null; then
	micromamba create -q -y -p "$TOOLS/csharp" -c conda-forge dotnet-sdk=9 mono libsodium || rm -rf "$TOOLS/csharp"
fi
source scripts/checks/csharp-tools
if [[ -z $runtimes ]]; then
	exit 0 # the next step says so
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
quietly=(--configuration Release --disable-build-servers --verbosity quiet -maxCpuCount:1)
dotnet build "${quietly[@]}" clients/csharp/Tests
dotnet pack "${quietly[@]}" --no-build clients/csharp/Repgraph --output "$scratch/packages"

# The console sample, with the package in place of its reference.
cp clients/csharp/Directory.Build.props clients/csharp/Samples/{Meadow.g.cs,Console/Program.cs} "$scratch"
sed 's|<ProjectReference .*/>|<PackageReference Include="Repgraph.Client" Version="*" />|; /<Compile /d' \
	clients/csharp/Samples/Console/Console.csproj >"$scratch/Console.csproj"
dotnet build "${quietly[@]}" "$scratch" --source "$scratch/packages" --packages "$scratch/.installed" --output clients/csharp/.build/sample

# Each misspelt name is an error of its own.
cp clients/csharp/Tests/Misspelt.txt "$scratch/Misspelt.cs"
errors=$(dotnet build "${quietly[@]}" "$scratch" --no-restore || true)
for name in $(grep -oE '\w+Typo' "$scratch/Misspelt.cs"); do
	if ! grep -q "error CS.*'$name'" <<<"$errors"; then
		echo "$errors"$'\n'"the misspelt name $name is no error" >&2
		exit 1
	fi
done
