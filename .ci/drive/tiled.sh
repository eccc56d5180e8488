#!/usr/bin/env bash
# Walks a Tiled map, and checks that its water, fences and marsh count.

# shellcheck source=.ci/drive/lib.sh
source "$(dirname "$0")/lib.sh"

walk_river tiled
show_file tiled river.tmx 160 class=marsh
refuse_file tiled river.tmx
