# shellcheck shell=bash
# What the stages share. Each runs from the root of the repository, with `set -e` and an empty folder in `scratch`.

fail() {
    echo "error: $*" >&2
    exit 1
}

# The targets of a stage that needs only the libraries. Without an example, Cargo would leave out the features of the
# dev-dependencies, and check Bevy a second time.
# shellcheck disable=SC2034 # The stages use it.
library_targets=(--workspace --lib --example walk)

# The exit status of a stage that lacks its data. The summary shows it as skipped.
SKIPPED=77

skip() {
    echo "SKIPPED: $*"
    exit "$SKIPPED"
}

# show COMMAND...: prints a command, then runs it.
show() {
    echo "\$ $*"
    "$@"
}

# need PACKAGE...: installs those of Debian's packages that are missing.
need() {
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || fail "first run: sudo apt-get install ${missing[*]}"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive show apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# manifest PACKAGE FILTER: prints what a jq filter finds in a package's metadata, and fails if that is nothing.
manifest() {
    need jq >&2
    cargo metadata --locked --no-deps --format-version 1 |
        jq --exit-status --raw-output --arg name "$1" ".packages[] | select(.name == \$name) | $2" ||
        fail "found nothing in the manifest of $1 for: $2"
}

# Puts conda-forge's Rust first on the PATH, with the target for browsers. It is the newest there, and builds Bevy 0.20
# although that asks for a later one.
use_conda_rust() {
    local toolchain=$HOME/.cache/tilepath/wasm-rust target=wasm32-unknown-unknown
    command -v micromamba >/dev/null || fail "$1, or install micromamba"
    if [[ ! -d $toolchain/lib/rustlib/$target ]]; then
        show micromamba create --yes --quiet --prefix "$toolchain" -c conda-forge rust=1.96 "rust-std-$target"
    fi
    export PATH=$toolchain/bin:$PATH CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS=allow
}

# For the rest of the stage, uses a Rust that builds Bevy 0.20, and a target folder of its own.
use_bevy_0_20() {
    printf '%s\n' 'rustc 1.97.1' "$(rustc --version)" | sort --check=quiet --version-sort || use_conda_rust 'update Rust to 1.97.1'
    export CARGO_TARGET_DIR=$CARGO_TARGET_DIR/bevy_0_20
}

# Cargo judges by times, and would take what another checkout has since built in a shared folder for this one's.
claim_target_dir() {
    local owner=$CARGO_TARGET_DIR/checkout
    [[ -f $owner && $(<"$owner") == "$PWD" ]] && return
    files '*.rs' | xargs -d '\n' touch -c
    mkdir -p "$CARGO_TARGET_DIR" && echo "$PWD" >"$owner"
}

# files PATTERN...: the matching files that are not ignored, committed or not.
files() {
    git ls-files --cached --others --exclude-standard -- "$@"
}
