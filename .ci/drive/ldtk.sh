#!/usr/bin/env bash
# Walks an LDtk level, and checks that its water, fences and marsh count.

# shellcheck source=.ci/drive/lib.sh
source "$(dirname "$0")/lib.sh"

walk_river ldtk
show_file ldtk river.ldtk 166 layer=Collision
refuse_file ldtk river.ldtk
