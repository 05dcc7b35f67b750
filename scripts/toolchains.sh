#!/usr/bin/env bash
# Installs what the tests run, where it is missing: the judge's toolchains and container engine, Chromium and its driver, stripe-mock,
# and the makers' x402 client.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
for pair in python3:python3 node:nodejs npm:npm rustc:rustc gcc:gcc g++:g++ javac:default-jdk-headless podman:podman runc:runc chromium:chromium; do
  command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
done
if [[ ${#missing[@]} -gt 0 ]] && ! scripts/packages.sh "${missing[@]}"; then
  echo "These could not be installed, so the tests that need them are skipped, or fail in CI: ${missing[*]}" >&2
fi

scripts/tool.sh stripe-mock >/dev/null
for client in cmd/testdata/x402 cmd/testdata/browser; do
  if command -v npm >/dev/null && [[ ! $client/node_modules/.package-lock.json -nt $client/package-lock.json ]]; then
    npm ci --prefix "$client" --ignore-scripts --no-audit --no-fund >&2
  fi
done
