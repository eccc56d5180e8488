# shellcheck shell=bash disable=SC2154 # .ci/lib.sh sets `library_targets`.
# The stages that read the code.

# The packages outside the workspace.
tools=(fuzz .ci/api)

stage_format() {
    local folder
    for folder in . "${tools[@]}"; do
        show cargo fmt --manifest-path "$folder/Cargo.toml" --all --check
    done
    show rustfmt --edition 2024 --check crates/bevy_tilepath_0_20/{build.rs,src/lib.rs}
}

stage_shell() {
    need shellcheck
    local scripts
    mapfile -t scripts < <(files '*.sh')
    show shellcheck --external-sources .ci/run "${scripts[@]}"
}

# `cargo test` compiles the samples of the pages on one list. No page may be left off it, and no sample may opt out.
stage_manual() {
    local page pages list=examples/common/manual.rs
    mapfile -t pages < <(files README.md 'docs/*.md' 'crates/*/README.md')
    ((${#pages[@]} > 0)) || fail 'there are no pages'
    grep -qx 'mod manual;' examples/common/lib.rs || fail "$list is not a module of the examples' library"
    for page in "${pages[@]}"; do
        grep -qxF "#[doc = include_str!(\"../../$page\")]" "$list" || fail "$page is not listed in $list"
    done
    if grep -nE '^ *```.*\bignore\b' "${pages[@]}"; then
        fail 'these samples are never compiled: mark them no_run instead'
    fi
    echo "All ${#pages[@]} pages are listed in $list"
}

stage_clippy() {
    show cargo clippy --locked --workspace --all-targets --features integrations -- -D warnings
}

stage_clippy_tools() {
    local folder
    for folder in "${tools[@]}"; do
        show cargo clippy --locked --manifest-path "$folder/Cargo.toml" --all-targets -- -D warnings
    done
}

stage_rustdoc() {
    RUSTDOCFLAGS='-D warnings' show cargo doc --locked "${library_targets[@]}" --bin tilepath_benchmarks --features integrations --no-deps
}
