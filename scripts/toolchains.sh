#!/usr/bin/env bash
# Installs the toolchains and the container engine that the judge's tests run, where they are missing.
set -euo pipefail
cd "$(dirname "$0")/.."

missing=()
for pair in python3:python3 node:nodejs rustc:rustc gcc:gcc g++:g++ javac:default-jdk-headless podman:podman runc:runc; do
  command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
done
if [[ ${#missing[@]} -gt 0 ]] && ! scripts/packages.sh "${missing[@]}"; then
  echo "These could not be installed, so the tests that need them are skipped, or fail in CI: ${missing[*]}" >&2
fi
