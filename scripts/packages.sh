#!/usr/bin/env bash
# Installs Debian packages, as root or through a sudo that asks for no password. Otherwise it fails, quietly.
set -euo pipefail

as_root=()
if [[ $EUID -ne 0 ]]; then
  as_root=(sudo -n)
fi
if ! command -v apt-get >/dev/null || ! "${as_root[@]}" true 2>/dev/null; then
  exit 3
fi
echo "Installing $*" >&2
"${as_root[@]}" apt-get -qq update >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --yes --no-install-recommends "$@" >/dev/null
