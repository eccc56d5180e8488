#!/usr/bin/env bash
# Travels west over chunks that load and unload, and checks that cells keep their positions.

# shellcheck source=.ci/drive/lib.sh
source "$(dirname "$0")/lib.sh"

start endless
expect 'companion arrived at \(0, 0, 0\)'

step 'a click walks over a seam, to negative coordinates'
click_tile -6 0
expect 'hero arrived at \(-6, 0, 0\)'
screenshot endless

step 'the keys steer until the first chunk has unloaded'
mark
xdotool keydown a
expect 'unloaded chunk \[0, 0\]'
xdotool keyup a
mark
catch_up
wait_for_still_view

step 'the cells out there have not shifted, and the companion has kept up'
is_at ': view is '
column=$(((640 - BASH_REMATCH[1]) / BASH_REMATCH[4] - 5))
check "it has come far, to $column" test "$column" -lt -32
click_tile "$column" 0
expect "hero arrived at \\($column, 0, 0\\)"
expect "companion arrived at \\($column, 0, 0\\)"
screenshot endless-west
since=0
refute 'WARN bevy_tilepath'
finish
