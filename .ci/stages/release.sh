# shellcheck shell=bash disable=SC2154 # .ci/run sets `cache` and `scratch`.
# The stages that guard what users depend on: features, platforms, the public API and the packages.

libraries=(tilepath bevy_tilepath)

stage_features() {
    local library features feature
    for library in "${libraries[@]}"; do
        features=$(manifest "$library" '.features | keys[] | select(IN("default", "ggrs", "ldtk", "tiled", "tilemap", "bevy_reflect_0_20") | not)')
        for feature in '' $features; do
            show cargo clippy --locked --package "$library" --no-default-features --features="$feature" -- -D warnings
        done
    done

    # Alone, each of these would check a Bevy of its own. With all that `integrations` depends on they share `clippy`'s.
    local others=avian2d/2d,bevy_ecs_ldtk/render,bevy_ecs_tiled/render,bevy_transform_interpolation/std
    for feature in ggrs tilemap ldtk tiled; do
        show cargo clippy --locked "${library_targets[@]}" --features "$others,bevy_tilepath/$feature" -- -D warnings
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

newer_plugin=(--locked --manifest-path crates/bevy_tilepath_0_20/Cargo.toml)

# The plugin and its tests must compile and pass clippy for Bevy 0.20, with every feature.
stage_bevy_0_20() {
    local same='[.version, (.features | del(.ggrs))]'
    diff <(manifest bevy_tilepath "$same") <(cd crates/bevy_tilepath_0_20 && manifest bevy_tilepath_0_20 "$same") ||
        fail 'the two packages of the plugin differ in their version or their features'
    bevy_versions '0.19' --locked --package bevy_tilepath
    use_bevy_0_20
    bevy_versions '0.20' "${newer_plugin[@]}"
    show cargo clippy "${newer_plugin[@]}" --ignore-rust-version --all-features --lib --test characters --test sources -- -D warnings
}

# The same tests on Bevy 0.20. One build with every feature serves them all.
stage_test_0_20() {
    use_bevy_0_20
    show cargo test "${newer_plugin[@]}" --ignore-rust-version --all-features --no-fail-fast --lib --tests
}

# bevy_versions VERSION FLAG...: checks that a package, with all its features, depends on this Bevy and no other.
bevy_versions() {
    local found
    found=$(cargo tree "${@:2}" --all-features --edges normal --prefix none | sed -nE 's/^bevy_(ecs|reflect) v([0-9]+\.[0-9]+).*/\2/p' | sort -u)
    [[ $found == "$1" ]] || fail "the plugin for Bevy $1 depends on: $found"
}

# list_api FOLDER: writes a listing of each library there. The workspace turns on all their features.
list_api() {
    local library
    # Cargo cannot tell this output from the usual one, and might think it fresh.
    cargo clean --quiet --doc
    RUSTDOC=$PWD/.ci/api/rustdoc-json.sh show cargo doc --locked "${library_targets[@]}" --features integrations --no-deps
    for library in "${libraries[@]}"; do
        cargo run --locked --quiet --manifest-path .ci/api/Cargo.toml -- "$CARGO_TARGET_DIR/doc/$library.json" \
            >"$scratch/listing"
        mv "$scratch/listing" "$1/$library.txt"
    done
}

stage_api() {
    local library name
    list_api "$scratch"
    for library in "${libraries[@]}"; do
        diff --unified=0 ".ci/api/$library.txt" "$scratch/$library.txt" ||
            fail "the API of $library has changed. A removed line may break users. If all is meant: bash .ci/run update_api"
        echo "$library: all $(wc -l <"$scratch/$library.txt") items are as listed"
    done
    grep -oP '^pub use bevy_tilepath::prelude::\K\w+$' "$scratch/bevy_tilepath.txt" >"$scratch/prelude" || fail 'the prelude lists no names'
    while read -r name; do
        grep -qw "$name" crates/bevy_tilepath/tests/sources/prelude.rs || fail "tests/sources/prelude.rs lacks $name"
    done <"$scratch/prelude"
}

stage_update_api() {
    list_api .ci/api
}

# pack COMMAND...: runs `cargo publish` or `cargo package` for the four crates. It builds nothing, as `stage_package` does that.
pack() {
    local flags=(--allow-dirty --no-verify --target-dir "$scratch")
    show cargo "$@" "${flags[@]}" --locked --workspace --exclude tilepath_examples --exclude tilepath_benchmarks
    # No registry has this version of the core until it is published.
    show cargo "$@" "${flags[@]}" "${newer_plugin[@]}" --config "patch.crates-io.tilepath.path='$PWD/crates/tilepath'"
}

stage_publish() {
    pack publish --dry-run
}

# Packs the four crates, and uses them as a game would: from their packages and from a git URL, outside the checkout.
stage_package() {
    local crate version file
    pack package
    version=$(manifest tilepath .version)
    for crate in "${libraries[@]}" bevy_tilepath_0_20 tilepath_cli; do
        mkdir "$scratch/$crate"
        tar -xmf "$scratch/package/$crate-$version.crate" --strip-components 1 -C "$scratch/$crate"
        for file in LICENSE-MIT LICENSE-APACHE; do
            cmp "$file" "$scratch/$crate/$file"
        done
    done
    show cargo install --debug --path "$scratch/tilepath_cli" --root "$scratch" \
        --config "patch.crates-io.tilepath.path='$scratch/tilepath'"
    show "$scratch/bin/tilepath" route assets/building.nav.ron --from Cafe --to 'Chemistry lab' --json

    mkdir "$scratch/repository"
    files | tar --create --ignore-failed-read --files-from - | tar --extract --directory "$scratch/repository"
    # Git on Windows checks a symbolic link out as a text file, and the crates must build there too.
    find "$scratch/repository" -type l | while read -r file; do
        rm "$file"
        echo 'a link' >"$file"
    done
    git -C "$scratch/repository" init --quiet
    git -C "$scratch/repository" add --all
    git -C "$scratch/repository" -c user.name=CI -c user.email=ci@example.invalid commit --quiet --message 'The checkout'
    walk_sample bevy_tilepath 0.19 Cargo.lock
    use_bevy_0_20
    walk_sample bevy_tilepath_0_20 0.20 crates/bevy_tilepath_0_20/Cargo.lock
}

# walk_sample PACKAGE BEVY LOCK_FILE: runs the plugin's example as a game of its own. The lock file keeps its other crates fixed.
walk_sample() {
    local game=$scratch/game-$1 source
    mkdir -p "$game/src"
    cp crates/bevy_tilepath/examples/walk.rs "$game/src/main.rs"
    for source in "git = 'file://$scratch/repository'" "path = '$scratch/$1'"; do
        cp "$3" "$game/Cargo.lock"
        cat >"$game/Cargo.toml" <<TOML
package = { name = "game", version = "0.0.0", edition = "2024" }
profile.dev.debug = false

[dependencies]
bevy = { version = "$2", default-features = false }
$1 = { $source, default-features = false }
TOML
        # No registry has the core yet.
        [[ $source == git* ]] || printf '[patch.crates-io]\ntilepath.path = "%s"\n' "$scratch/tilepath" >>"$game/Cargo.toml"
        show cargo run --ignore-rust-version --manifest-path "$game/Cargo.toml"
    done
}
