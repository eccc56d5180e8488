#!/usr/bin/env bash
# Clicks on open ground and on a house. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

needs_display click_to_move
start click_to_move

# click_off_centre X Y RIGHT DOWN: clicks some pixels from the middle of a tile, and checks where the hero stops.
click_off_centre() {
    locate_tile "$1" "$2"
    mouse mousemove $((x + $3)) $((y + $4)) click 1
    expect 'clicked (.*)'
    local point=${BASH_REMATCH[1]}
    check 'the point is not the middle of the tile' test "$point" != "[$(($1 * 16)).00, $(($2 * 16)).00]"
    expect "arrived at \($1, $2, 0\): Found"
    expect 'stopped on (.*)'
    check "the hero stops on $point" test "${BASH_REMATCH[1]}" = "$point"
}

step 'the hero walks round the well, and stops on the very point'
click_off_centre 29 14 15 -12

step 'another point of the same tile is a new order'
click_off_centre 29 14 -14 9

step 'a click on a house leads up to it'
click_tile 31 17
expect 'arrived at \(31, 16, 0\): Partial'
screenshot click_to_move
refute 'stopped on'
finish
