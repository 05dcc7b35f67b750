#!/usr/bin/env bash
# Formats and lints proto/, and generates x/*/types/*.pb*.go from it.
# With --check it changes nothing, and fails if what is committed is out of date.
# Either way it refuses a change that would break a program written against proto/released.binpb.gz.
# With --release it then makes that file hold today's definitions, so that what was added is kept too.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD

for tool in buf protoc-gen-gocosmos protoc-gen-grpc-gateway; do
  path=$(scripts/tool.sh "$tool")
  PATH="$(dirname "$path"):$PATH"
done

work=$(mktemp -d)
trap 'chmod -R u+w "$work" && rm -rf "$work"' EXIT

# Imports come from the modules in go.mod, so that no schema registry is needed.
import() {
  local module=$1 folder=$2 file source
  shift 2
  go mod download "$module"
  source="$(go list -m -f '{{.Dir}}' "$module")/$folder"
  for file in "$@"; do
    mkdir -p "$work/imports/$(dirname "$file")"
    cp "$source/$file" "$work/imports/$file"
  done
}
import github.com/cosmos/cosmos-sdk proto cosmos/msg/v1/msg.proto cosmos/base/query/v1beta1/pagination.proto
import github.com/cosmos/cosmos-proto proto cosmos_proto/cosmos.proto
import github.com/cosmos/gogoproto . gogoproto/gogo.proto
import github.com/grpc-ecosystem/grpc-gateway third_party/googleapis google/api/annotations.proto google/api/http.proto

mkdir "$work/proto"
cp -R proto/gynt "$work/proto/"
cp proto/buf.yaml proto/buf.gen.yaml "$work/"
cd "$work"
buf format --write proto
buf lint proto
released="$root/proto/released.binpb.gz"
buf breaking proto --against "$released" --exclude-imports
[[ "${1:-}" != --release ]] || buf build proto --exclude-source-info -o "$released"
buf generate proto
generated="$work/out/github.com/genesis-arena/gynt"

if [[ "${1:-}" == --check ]]; then
  mkdir "$work/committed"
  (cd "$root" && find x -name '*.pb*.go' | tar -cf - -T -) | tar -xf - -C "$work/committed"
  if ! diff -ru "$root/proto/gynt" proto/gynt || ! diff -rq committed/x "$generated/x"; then
    echo "The generated code is out of date: run make proto." >&2
    exit 1
  fi
else
  cp -R proto/gynt "$root/proto/"
  find "$root/x" -name '*.pb*.go' -delete
  cp -R "$generated/x" "$root/"
fi
