#!/usr/bin/env bash
# rustdoc with its unstable JSON output. Setting RUSTC_BOOTSTRAP for all of cargo would build every dependency again.
RUSTC_BOOTSTRAP=1 exec rustdoc "$@" -Z unstable-options --output-format json
