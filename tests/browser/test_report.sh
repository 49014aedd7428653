#!/usr/bin/env bash
# Opens the reference study's report, and a walkthrough, in Chromium at desktop and phone width.
# usage: tests/browser/test_report.sh BUILD-DIRECTORY
set -euo pipefail
gclab=$(readlink -f "${1:?usage: $0 BUILD-DIRECTORY}")/gclab

# A snap is a link to the snap launcher or, on Ubuntu, a script that starts it or asks to install it.
is_snap() {
    [[ $(readlink -f "$1") == */snap ]] || grep -qI /snap/bin/ "$1"
}

browser=
for name in chromium google-chrome; do
    path=$(command -v "$name") && ! is_snap "$path" && browser=$path && break
done
if [[ -z $browser ]]; then
    echo "${0##*/}: SKIPPED: it needs chromium or google-chrome on PATH, and not as a snap, which" \
        "cannot read the temporary directory; the report's pages are NOT checked" >&2
    exit 0
fi

study=$(readlink -f "$(dirname "$0")/../../results/study.jsonl")
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT
cd "$temporary_directory"

"$gclab" report "$study" --out report.html
"$gclab" explain g1 --out explain.html

# A headless window cannot be as narrow as a phone, but a frame can.
cat >probe.html <<'END'
<!DOCTYPE html>
<iframe src="report.html" width="1280"></iframe><iframe src="report.html" width="360"></iframe>
<iframe src="explain.html" width="360"></iframe>
<script>
onload = () => document.body.textContent = [...document.querySelectorAll("iframe")].map(frame => {
  const page = frame.contentDocument, root = page.documentElement;
  page.querySelectorAll("details").forEach(details => details.open = true);
  const loadedCount = [...page.images].filter(image => image.naturalWidth > 0).length;
  const fetchCount = frame.contentWindow.performance.getEntriesByType("resource").length;
  return `[${frame.getAttribute("src")} at ${frame.width}: ` +
    `${loadedCount > 60 ? "many" : loadedCount} plots, ` +
    `${page.images.length - loadedCount} broken, ${fetchCount} fetched, ` +
    `${root.scrollWidth > root.clientWidth ? "overflows" : "fits"}]`;
}).join("");
</script>
END

options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --allow-file-access-from-files
    --user-data-dir="$temporary_directory/profile")
# Chromium refuses to start as root with its sandbox.
[[ $(id -u) != 0 ]] || options+=(--no-sandbox)
dom=$(timeout 120 "$browser" "${options[@]}" --dump-dom "file://$PWD/probe.html" 2>chromium.log) ||
    { cat chromium.log >&2 && exit 1; }
for expected in 'report.html at 1280: many' 'report.html at 360: many' 'explain.html at 360: 0'; do
    [[ $dom == *"[$expected plots, 0 broken, 0 fetched, fits]"* ]] ||
        { echo "expected '$expected plots', none broken or fetched, and no overflow; got: $dom" >&2 && exit 1; }
done
