# The browser tests have Chromium, its driver and Firefox, if this machine lets them
# be installed. A missing browser's tests are skipped, unless REPGRAPH_REQUIRE_BROWSER is set.
have() {
	for name in "$@"; do
		if [[ -n $name ]] && command -v "$name"; then
			return 0
		fi
	done
	return 1
}

missing=()
have "${REPGRAPH_CHROMIUM:-}" chromium chromium-browser google-chrome google-chrome-stable chrome || missing+=(chromium)
have "${REPGRAPH_CHROMEDRIVER:-}" chromedriver || missing+=(chromium-driver)
have "${REPGRAPH_FIREFOX:-}" firefox-esr firefox || missing+=(firefox-esr)
if [[ ${#missing[@]} == 0 ]]; then
	exit 0
fi

# Only root, or CI, has a system package installed without being asked.
if command -v apt-get >/dev/null && [[ $EUID == 0 || -n ${CI:-} ]]; then
	apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
	if [[ $EUID != 0 ]]; then
		apt=(sudo -n "${apt[@]}")
	fi
	"${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "${missing[@]}" fonts-dejavu-core >/dev/null && exit 0
fi

echo "the browser tests lack ${missing[*]}; see \"Browsers\" in docs/contributing.md" >&2
[[ -z ${REPGRAPH_REQUIRE_BROWSER:-} ]]
