#!/usr/bin/env bash
# Builds the demos for a browser: `bash web/build.sh [FOLDER]`. Any file server can host the folder, by default target/site.
#
# It needs `rustup target add wasm32-unknown-unknown`, and installs the matching wasm-bindgen in Cargo's target folder.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
site=${1:-$root/target/site}
target=${CARGO_TARGET_DIR:-$root/target}
manifest=(--locked --manifest-path "$root/Cargo.toml")

version=$(cargo pkgid "${manifest[@]}" wasm-bindgen)
CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --quiet --root "$target/tools" --bin wasm-bindgen "wasm-bindgen-cli@${version##*@}"
cargo build "${manifest[@]}" --target-dir "$target" --target wasm32-unknown-unknown --profile web --example web

mkdir -p "$site/assets"
"$target/tools/bin/wasm-bindgen" --target web --no-typescript --remove-name-section --out-dir "$site" --out-name demos \
    "$target/wasm32-unknown-unknown/web/examples/web.wasm"
# The page unpacks it, so the server need not compress. Some servers would mark a `*.gz` as compressed in transit.
gzip -9 <"$site/demos_bg.wasm" >"$site/demos.bin"
rm "$site/demos_bg.wasm"
cp "$root"/web/{index.html,page.js} "$site"
cp "$root"/assets/*.png "$site/assets"
echo "$site has the demos, in a download of $(($(wc -c <"$site/demos.bin") / 1000)) kB"
