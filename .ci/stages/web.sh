# shellcheck shell=bash disable=SC2154 # .ci/run sets `scratch`.
# The stage that builds the demos for a browser, and plays them in one.

stage_web() {
    local checksum
    show cargo build "${workspace[@]}" --example web
    checksum=$(NO_COLOR=1 "$CARGO_TARGET_DIR/debug/examples/web" checksum 2>&1 | sed -nE 's/.*the checksum is ([0-9a-f]{16}).*/\1/p')
    [[ -n $checksum ]] || fail 'the scripted game logged no checksum'
    need chromium
    command -v npm >/dev/null || need npm
    show npm ci --prefix web --no-audit --no-fund
    show npm run --prefix web lint
    [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]] ||
        use_conda_rust 'run "rustup target add wasm32-unknown-unknown"'
    CARGO_TARGET_DIR=$CARGO_TARGET_DIR/web show bash web/build.sh "$scratch/site"
    show timeout 900 node web/play.js "$scratch/site" "${SCREENSHOT_DIR:-target/screenshots}" "$checksum"
}
