#!/usr/bin/env bash
# Builds the release archives and their checksums.
#
#   scripts/release.sh [-o FOLDER] [OS/ARCH...]     by default: dist, and all six platforms
set -euo pipefail

out=dist
if [[ ${1:-} == -o ]]; then
  out=$2
  shift 2
fi
mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$(dirname "$0")/.."
version=${VERSION:-$(git describe --tags --always --dirty)}
(($#)) || set -- {linux,darwin,windows}/{amd64,arm64}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
archives=()
for platform; do
  name=bamltest_${version}_${platform/\//_}
  mkdir "$stage/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -o "$stage/$name/" \
    -ldflags "-s -w -X github.com/bamltest/bamltest/internal/cli.version=$version" ./cmd/bamltest
  cp -R LICENSE README.md docs "$stage/$name"
  if [[ $platform == windows/* ]]; then
    archives+=("$name.zip")
    rm -f "$out/$name.zip"
    (cd "$stage" && zip -qr "$out/$name.zip" "$name")
  else
    archives+=("$name.tar.gz")
    tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
  fi
done
cd "$out"
shasum -a 256 "${archives[@]}" | tee checksums.txt
