#!/usr/bin/env bash
# Moves each unit by its own rules, and plays two turns against the raiders. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# move UNIT X Y
move() {
    click_tile "$2" "$3"
    expect "$1 moved to \($2, $3, 0\)"
    # A range starts with the unit's own tile.
    expect "$1 can reach $2,$3 "
}

# stays X Y
stays() {
    click_tile "$1" "$2"
    expect "no move to \($1, $2, 0\)"
}

needs_display tactics
start tactics

step 'the knight rides through the soldier, and its move ends beside a raider'
expect 'Knight can reach 4,7 .* 13,7( |$)'
refute 'Knight can reach.* (5,7|14,7|8,11)( |$)'
refute 'a raider comes into sight'
hover_tile 13 7
expect 'the route to \(13, 7, 0\) costs 4.5'
screenshot tactics
stays 8 11
move Knight 13 7
expect 'a raider comes into sight at \(14, 7, 0\)'

step 'it moves once in a turn, and strikes once'
stays 12 7
click_tile 14 7
expect 'Raider has 1 health left'
stays 14 7

step 'the ogre does not fit through the gap in the wall'
click_tile 3 3
expect 'Ogre can reach 2,2 .* 2,3( |$)'
refute 'Ogre can reach.* [12],[45]( |$)'
hover_tile 7 4
expect 'the route to \(6, 3, 0\) costs 5'
screenshot tactics-ogre
click_tile 7 4
expect 'Ogre moved to \(6, 3, 0\)'

step 'the boat never lands'
click_tile 14 0
expect 'Boat can reach 14,0 '
stays 17 1
move Boat 13 3

step 'the raiders move and strike, and then the knight fells one'
click 'End turn'
expect 'it is your turn'
expect 'Knight has [123] health left'
click_tile 13 7
expect 'Knight can reach 13,7'
click_tile 14 7
expect 'Raider has 0 health left'
screenshot tactics-melee

step 'a new game puts the units back'
click 'Start again'
expect 'Knight can reach 4,7 '
move Knight 7 7
finish
