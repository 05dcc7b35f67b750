#!/usr/bin/env bash
# Prints the path of a development tool, building its pinned version on first use.
# The tools stay out of go.mod, so that their dependencies never move the chain's.
set -euo pipefail

case "${1:-}" in
  buf) package=github.com/bufbuild/buf/cmd/buf version=v1.75.0 ;;
  golangci-lint) package=github.com/golangci/golangci-lint/v2/cmd/golangci-lint version=v2.15.0 ;;
  protoc-gen-gocosmos) package=github.com/cosmos/gogoproto/protoc-gen-gocosmos version=v1.7.2 ;;
  protoc-gen-grpc-gateway) package=github.com/grpc-ecosystem/grpc-gateway/protoc-gen-grpc-gateway version=v1.16.0 ;;
  *)
    echo "usage: $0 buf | golangci-lint | protoc-gen-gocosmos | protoc-gen-grpc-gateway" >&2
    exit 2
    ;;
esac

dir="${XDG_CACHE_HOME:-$HOME/.cache}/gynt/tools/$1-$version"
if [[ ! -x "$dir/$1" ]]; then
  echo "Building $1 $version, once" >&2
  GOBIN="$dir" go install "$package@$version" >&2
fi
echo "$dir/$1"
