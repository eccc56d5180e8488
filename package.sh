#!/usr/bin/env bash
# Packs every crate that is published: `bash package.sh FOLDER` writes their `*.crate` files there.
set -euo pipefail

mkdir -p "${1:?name the folder for the packages}"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
pack=(cargo package --allow-dirty --no-verify --target-dir "$work/target")

"${pack[@]}" --locked --workspace --exclude tilepath_examples --exclude tilepath_benchmarks

# Cargo packs only what lies in a package's own folder, so this one is packed from a copy that has the shared source.
mkdir "$work/plugin"
cp -R crates/bevy_tilepath_0_20/{LICENSE-*,README.md,build.rs} crates/bevy_tilepath/{src,tests} "$work/plugin"
sed -e 's|"\.\./bevy_tilepath/|"|' -e 's|path = "\.\./tilepath", ||' crates/bevy_tilepath_0_20/Cargo.toml >"$work/plugin/Cargo.toml"
"${pack[@]}" --exclude-lockfile --manifest-path "$work/plugin/Cargo.toml"

cp "$work"/target/package/*.crate "$out"
