# shellcheck shell=bash disable=SC2154 # .ci/run sets `scratch`.
# The stages that run the tests, the command and the examples.

# The scripts in .ci/drive whose examples need the `integrations` feature.
integrations=(tiled ldtk physics interpolation)

stage_test() {
    show cargo test --locked --workspace --no-fail-fast
}

# The tests of the benchmark's own readers and checks. Nothing is timed.
stage_benchmarks() {
    show cargo test --locked --manifest-path benchmarks/Cargo.toml --no-default-features
}

stage_maps() {
    show cargo build --locked --workspace --bin tilepath
    local PATH=$CARGO_TARGET_DIR/debug:$PATH map maps
    mapfile -t maps < <(files 'assets/*.nav.ron' 'assets/*.txt' 'assets/*.map')
    show tilepath check "${maps[@]}"

    map=crates/tilepath_cli/tests/data/yard.map
    show tilepath scen "$map" "$map.scen"

    # Moving AI's maps are not ours to ship.
    local public=${BENCHMARK_MAPS:-../shared/benchmarks}
    if [[ ! -d $public ]]; then
        echo "SKIPPED the Moving AI scenarios: there is no folder $public. BENCHMARK_MAPS can name another."
        return
    fi
    for map in "$public"/*.map; do
        show tilepath scen "$map" "$map.scen" --every 5
        show tilepath scen "$map" "$map.scen" --every 5 --prepare
    done
}

stage_demo() {
    show cargo build --locked --example demo5
    show env -u DISPLAY -u WAYLAND_DISPLAY timeout 120 cargo run --locked --example demo5
}

stage_drive() {
    local script name names=()
    for script in .ci/drive/*.sh; do
        name=$(basename "$script" .sh)
        [[ " lib ${integrations[*]} " == *" $name "* ]] || names+=("$name")
    done
    show cargo build --locked --workspace --examples
    drive "${names[@]}"
}

stage_integrations() {
    local found examples
    found=$(manifest tilepath_examples '.targets[] | select(."required-features" == ["integrations"]) | .name')
    mapfile -t examples <<<"$found"
    show cargo build --locked --workspace --features integrations "${examples[@]/#/--example=}"
    drive "${integrations[@]}"
}

# The plugin's `tiled` and `ldtk`, through the real loaders. It shares the build of `integrations`.
stage_levels() {
    local cargo=(cargo test --locked --workspace --features integrations)
    show "${cargo[@]}" --lib -- sources::levels
    show "${cargo[@]}" --test sources
    show "${cargo[@]}" --doc

    # The editors' samples are not ours to ship.
    local public=${SAMPLE_LEVELS:-../shared/levels}
    if [[ ! -d $public ]]; then
        echo "SKIPPED the editors' sample levels: there is no folder $public. SAMPLE_LEVELS can name another."
        return
    fi
    SAMPLE_LEVELS=$(realpath "$public") show "${cargo[@]}" --test sources -- --ignored editors::samples | tee "$scratch/log"
    grep -qE '^test result: ok\. [1-9]' "$scratch/log" || fail 'no sample was checked'
}

# drive NAME...: runs these scripts, each of which plays an example on a virtual display.
drive() {
    need xvfb xauth xdotool imagemagick mesa-vulkan-drivers libvulkan1 \
        libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1
    (($# > 0)) || fail 'there is nothing to drive'
    local name failed=()
    for name in "$@"; do
        show timeout 900 bash ".ci/drive/$name.sh" || failed+=("$name")
    done
    ((${#failed[@]} == 0)) || fail "these failed: ${failed[*]}"
}
