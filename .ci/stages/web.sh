# shellcheck shell=bash disable=SC2154 # .ci/run sets `scratch`.
# The stage that builds the demos for a browser, and plays them in one.

use_wasm_rust() {
    [[ -d $(rustc --print target-libdir --target wasm32-unknown-unknown) ]] ||
        use_conda_rust 'run "rustup target add wasm32-unknown-unknown"'
}

# build_site FOLDER [COMMAND...]: builds the demos, under a command such as `nice`, once any earlier build has ended.
build_site() {
    local target=$CARGO_TARGET_DIR/web
    CARGO_TARGET_DIR=$target "${@:2}" flock "$target.lock" bash web/build.sh "$1"
}

# This build is the longest, and many stages leave a core idle. Its errors show when `stage_web` repeats it.
begin_site() (
    use_wasm_rust
    build_site "$CARGO_TARGET_DIR/web/site" nice -n 19 >/dev/null 2>&1 &
)

stage_web() {
    local checksum
    show cargo build "${workspace[@]}" --example web
    checksum=$(NO_COLOR=1 "$CARGO_TARGET_DIR/debug/examples/web" checksum 2>&1 | sed -nE 's/.*the checksum is ([0-9a-f]{16}).*/\1/p')
    [[ -n $checksum ]] || fail 'the scripted game logged no checksum'
    need chromium
    command -v npm >/dev/null || need npm
    show npm ci --prefix web --no-audit --no-fund
    show npm run --prefix web lint
    use_wasm_rust
    show build_site "$scratch/site"
    show timeout 1200 node web/play.js "$scratch/site" "${SCREENSHOT_DIR:-target/screenshots}" "$checksum"
}
