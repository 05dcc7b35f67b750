#!/usr/bin/env bash
# Gets the commands in both ways that need no checkout, has each set play a season in an empty folder, and compiles for macOS.
# `go install` takes the last commit from a module proxy that is a folder, so nothing needs to be published first.
set -euo pipefail
cd "$(dirname "$0")/.."

module=$(go list -m)
version="v0.0.0-$(TZ=UTC git log -1 --abbrev=12 --date=format-local:%Y%m%d%H%M%S --format=%cd-%h)"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# play FOLDER uses the commands in it, as somebody would who has nothing else.
play() {
  local command
  for command in arena gyntd judge; do
    "$1/$command" --version | grep ' version v[0-9]' || { echo "$1/$command names no version" >&2 && exit 1; }
  done
  (cd "$(mktemp -d "$work/empty.XXXX")" && "$1/arena" run --dir season --days 2 --quiet && "$1/arena" audit --dir season --final | tail -n 1)
}

echo "== go install $module/cmd/...@$version"
proxy="$work/proxy/$module/@v"
mkdir -p "$proxy"
echo "$version" >"$proxy/list"
echo "{\"Version\": \"$version\"}" >"$proxy/$version.info"
git show HEAD:go.mod >"$proxy/$version.mod"
git archive --format=zip --prefix="$module@$version/" -o "$proxy/$version.zip" HEAD
(
  cd "$work"
  export GOPROXY="file://$work/proxy,$(go env GOPROXY)" GONOSUMDB="$module" GOBIN="$work/installed"
  go install "$module/cmd/arena@$version" "$module/cmd/gyntd@$version" "$module/cmd/judge@$version"
)
play "$work/installed"

echo "== make dist"
tar -xzf "$(scripts/dist.sh)" -C "$work"
play "$work"/gynt-*

echo "== macOS"
GOOS=darwin GOARCH=arm64 go vet ./...
echo "All is well."
