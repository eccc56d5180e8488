# shellcheck shell=bash disable=SC2154 # .ci/run sets `scratch`.
# The stages that run the tests, the command and the examples.

# Every stage here passes these flags, so that all share one build of Bevy.
workspace=(--locked --workspace --features integrations)

stage_test() {
    show cargo test "${workspace[@]}" --no-fail-fast
}

# build_program NAME. Without an example, Cargo would leave out the features of the dev-dependencies and build Bevy again.
build_program() {
    show cargo build "${workspace[@]}" --bin "$1" --example demo5
}

# Puts the `tilepath` command first on the PATH for the rest of the stage.
use_command() {
    build_program tilepath
    PATH=$CARGO_TARGET_DIR/debug:$PATH
}

stage_maps() {
    local maps yard=crates/tilepath_cli/tests/data/yard.map
    use_command
    mapfile -t maps < <(files 'assets/*.nav.ron' 'assets/*.txt' 'assets/*.map')
    show tilepath check "${maps[@]}"
    show tilepath scen "$yard" "$yard.scen"
}

# Moving AI's maps are not ours to ship.
stage_public_maps() {
    local map public=${BENCHMARK_MAPS:-../shared/benchmarks}
    [[ -d $public ]] || skip "there is no folder $public of Moving AI scenarios. BENCHMARK_MAPS can name another."
    use_command
    for map in "$public"/*.map; do
        show tilepath scen "$map" "$map.scen" --every 5
        show tilepath scen "$map" "$map.scen" --every 5 --prepare
    done
}

# The densest crowds of the Moving AI MAPF benchmark must all arrive.
stage_public_crowds() {
    local public=${BENCHMARK_MAPS:-../shared/benchmarks}
    [[ -d $public/crowds ]] || skip "there is no folder $public/crowds of MAPF scenarios. BENCHMARK_MAPS can name another."
    build_program tilepath_benchmarks
    show timeout 1200 "$CARGO_TARGET_DIR/debug/tilepath_benchmarks" "$public" --only mapf-dense --quick --no-peers
}

# The sample levels of Tiled and LDtk are not ours to ship either.
stage_sample_levels() {
    local public=${SAMPLE_LEVELS:-../shared/levels}
    [[ -d $public ]] || skip "there is no folder $public of sample levels. SAMPLE_LEVELS can name another."
    SAMPLE_LEVELS=$(realpath "$public") show cargo test "${workspace[@]}" --test sources -- --ignored editors::samples |
        tee "$scratch/log"
    grep -qE '^test result: ok\. [1-9]' "$scratch/log" || fail 'no sample was checked'
}

# Each fuzz target runs for a few seconds. The flags are those of cargo-fuzz, which would take longer to build than the targets do.
# They are not optimised, because that would more than double the time of their build.
stage_fuzz() {
    need g++
    local source target host flags='--cfg fuzzing -Cpasses=sancov-module' option
    local -A seeds=(
        [ron]=crates/tilepath/tests/fixtures [saved]=fuzz/seeds/saved [text]=fuzz/seeds/text [roguelike]=fuzz/seeds/text
        [moving_ai_map]=crates/tilepath_cli/tests/data [moving_ai_scen]=crates/tilepath_cli/tests/data
    )
    for option in level=4 inline-8bit-counters pc-table trace-compares; do
        flags+=" -Cllvm-args=-sanitizer-coverage-$option"
    done
    # Naming the target keeps the flags from build scripts, which cannot link with them.
    host=$(rustc --print host-tuple)
    RUSTFLAGS=$flags show cargo build --locked --manifest-path fuzz/Cargo.toml --bins \
        --target "$host" --target-dir "$CARGO_TARGET_DIR/fuzz"
    mkdir -p fuzz/artifacts
    for source in fuzz/fuzz_targets/*.rs; do
        target=$(basename "$source" .rs)
        mkdir "$scratch/$target"
        show "$CARGO_TARGET_DIR/fuzz/$host/debug/$target" "$scratch/$target" "${seeds[$target]}" -seed=1 -max_total_time=4 \
            -malloc_limit_mb=500 -verbosity=0 -print_final_stats=1 -artifact_prefix="fuzz/artifacts/$target-"
    done
}

stage_demo() {
    show cargo build "${workspace[@]}" --example demo5
    show env -u DISPLAY -u WAYLAND_DISPLAY CARGO_MANIFEST_DIR="$PWD" timeout 120 "$CARGO_TARGET_DIR/debug/examples/demo5"
}

# Each script in .ci/drive plays an example on a virtual display.
stage_drive() {
    need xvfb xauth xdotool imagemagick mesa-vulkan-drivers libvulkan1 \
        libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1
    show cargo build "${workspace[@]}" --examples
    local script failed=()
    for script in .ci/drive/*.sh; do
        [[ $script == */lib.sh ]] || show timeout 900 bash "$script" || failed+=("$script")
    done
    ((${#failed[@]} == 0)) || fail "these failed: ${failed[*]}"
}
