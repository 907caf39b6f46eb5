# The browser tests have a Chromium, if this machine lets one be installed. They
# are skipped without one, unless REPGRAPH_REQUIRE_BROWSER is set.
for name in "${REPGRAPH_CHROMIUM:-}" chromium chromium-browser google-chrome google-chrome-stable chrome; do
	if [[ -n $name ]] && command -v "$name"; then
		exit 0
	fi
done

# Only root, or CI, has a system package installed without being asked.
if command -v apt-get >/dev/null; then
	if [[ $EUID == 0 ]]; then
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y chromium >/dev/null && exit 0
	elif [[ -n ${CI:-} ]]; then
		sudo -n apt-get update -qq && sudo -n apt-get install -qq -y chromium >/dev/null && exit 0
	fi
fi

echo "no Chromium for the browser tests; install it, or set REPGRAPH_CHROMIUM to its path" >&2
[[ -z ${REPGRAPH_REQUIRE_BROWSER:-} ]]
