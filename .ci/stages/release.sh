# shellcheck shell=bash disable=SC2154 # .ci/run sets `cache` and `scratch`.
# The stages that guard what users depend on: features, platforms, the public API and the packages.

libraries=(tilepath bevy_tilepath)

stage_features() {
    local library features feature
    for library in "${libraries[@]}"; do
        features=$(manifest "$library" '.features | keys[] | select(IN("default", "ldtk", "tiled") | not)')
        for feature in '' $features; do
            show cargo clippy --locked --package "$library" --no-default-features --features="$feature" -- -D warnings
        done
    done

    # Alone, each of these would check a Bevy of its own. With all that `integrations` depends on they share `clippy`'s.
    local others=avian2d/2d,bevy_ecs_ldtk/render,bevy_ecs_tiled/render,bevy_transform_interpolation/std
    for feature in ldtk tiled; do
        show cargo clippy --locked --workspace --lib --features "$others,bevy_tilepath/$feature" -- -D warnings
    done
}

# has_renderer FLAG...: whether the plugin depends on a renderer or a window with these flags.
has_renderer() {
    cargo tree --locked --package bevy_tilepath --edges normal --target all --prefix none "$@" >"$scratch/tree" ||
        fail 'cargo tree failed'
    grep -qE '^(bevy_render|bevy_winit|wgpu|winit) ' "$scratch/tree"
}

stage_renderer() {
    has_renderer --features tilemap || fail 'the tilemap feature has a renderer, but this check cannot see it'
    if has_renderer --no-default-features; then fail 'the plugin with no features has a renderer'; fi
    if has_renderer --features serde; then fail 'the plugin with its default features or serde has a renderer'; fi
    echo 'Only the tilemap feature, which tiled and ldtk turn on, brings in a renderer'
}

stage_wasm() {
    local target=wasm32-unknown-unknown toolchain=$cache/wasm-rust cargo=(cargo)
    if [[ ! -d $(rustc --print target-libdir --target "$target") ]]; then
        command -v micromamba >/dev/null || fail "run \`rustup target add $target\`, or install micromamba"
        if [[ ! -d $toolchain/lib/rustlib/$target ]]; then
            show micromamba create --yes --quiet --prefix "$toolchain" -c conda-forge rust=1.96 "rust-std-$target"
        fi
        cargo=(env "PATH=$toolchain/bin:$PATH" cargo)
    fi
    show "${cargo[@]}" check --locked --target "$target" --target-dir "$CARGO_TARGET_DIR/wasm" \
        "${libraries[@]/#/--package=}" --features bevy_tilepath/serde
}

# list_api FOLDER: writes a listing of each library there. The workspace turns on all their features.
list_api() {
    local library
    # Cargo cannot tell this output from the usual one, and might think it fresh.
    cargo clean --quiet --doc
    RUSTDOC=$PWD/.ci/api/rustdoc-json.sh show cargo doc --locked --workspace --features integrations --no-deps
    for library in "${libraries[@]}"; do
        cargo run --locked --quiet --manifest-path .ci/api/Cargo.toml -- "$CARGO_TARGET_DIR/doc/$library.json" \
            >"$scratch/listing"
        mv "$scratch/listing" "$1/$library.txt"
    done
}

stage_api() {
    local library
    list_api "$scratch"
    for library in "${libraries[@]}"; do
        diff --unified=0 ".ci/api/$library.txt" "$scratch/$library.txt" ||
            fail "the API of $library has changed. A removed line may break users. If all is meant: bash .ci/run update_api"
        echo "$library: all $(wc -l <"$scratch/$library.txt") items are as listed"
    done
}

stage_update_api() {
    list_api .ci/api
}

# Packs the three crates, and installs the command from its package. Building the plugin's would take a Bevy of its own.
stage_package() {
    local crate version file
    show cargo package --locked --allow-dirty --no-verify --workspace --exclude tilepath_examples
    version=$(manifest tilepath .version)
    for crate in "${libraries[@]}" tilepath_cli; do
        mkdir "$scratch/$crate"
        tar -xmf "$CARGO_TARGET_DIR/package/$crate-$version.crate" --strip-components 1 -C "$scratch/$crate"
        for file in LICENSE-MIT LICENSE-APACHE; do
            cmp "$file" "$scratch/$crate/$file"
        done
    done
    show cargo install --debug --path "$scratch/tilepath_cli" --root "$scratch" \
        --config "patch.crates-io.tilepath.path='$scratch/tilepath'"
    show "$scratch/bin/tilepath" route assets/building.nav.ron --from Cafe --to 'Chemistry lab' --json
}
