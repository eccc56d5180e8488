#!/usr/bin/env bash
# Checks that a character is eased between ticks, but not across a change of floor.

# shellcheck source=.ci/drive/lib.sh
source "$(dirname "$0")/lib.sh"

start interpolation

step 'the hero is drawn between ticks'
expect 'drawn between two ticks'
screenshot interpolation

step 'it jumps at the stairs, both ways'
expect 'on floor 1, drawn'
screenshot interpolation-upstairs
expect 'arrived at \(13, 1, 1\)'
expect 'on floor 0, drawn'
# A slow frame has two ticks, and the second takes the hero on by up to a tile.
refute 'drawn ([2-9]|[0-9]{2,}) tiles from the stairs'

step 'a click sends it elsewhere'
click_tile 10 3
expect 'arrived at \(10, 3, 0\)'
finish
