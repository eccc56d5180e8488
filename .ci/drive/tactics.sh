#!/usr/bin/env bash
# Moves each unit by its own rules, and takes the key to the keep. See lib.sh for the settings.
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

step 'the knight goes twice as far on the road, and not into the marsh'
expect 'Knight can reach 4,7 .* 14,7( |$)'
refute 'Knight can reach.* 15,7( |$)'
hover_tile 13 7
expect 'the route to \(13, 7, 0\) costs 4.5'
screenshot tactics
refute 'Knight can reach.* (8,11|9,10)( |$)'
stays 8 11

step 'the door is shut to whoever has no key'
move Knight 14 7
move Knight 17 8
stays 17 9

step 'the ogre does not fit through the gap in the wall'
click_tile 3 3
expect 'Ogre can reach 2,2 .* 2,3( |$)'
refute 'Ogre can reach.* [12],[45]( |$)'
hover_tile 7 4
expect 'the route to \(6, 3, 0\) costs 5'
screenshot tactics-ogre
click_tile 7 4
expect 'Ogre moved to \(6, 3, 0\)'

step 'the boat sails under the bridge, and never lands'
click_tile 13 3
expect 'Boat can reach 13,3 '
stays 15 7
move Boat 12 9

step 'the soldier fetches the key, finds the knight in the way, and then enters the keep'
click_tile 3 9
expect 'Soldier can reach 3,9 '
move Soldier 7 12
move Soldier 9 12
expect 'Soldier took the key'
move Soldier 8 9
move Soldier 14 8
refute 'Soldier can reach.* 17,(8|9)( |$)'
click_tile 17 8
expect 'Knight can reach 17,8 '
move Knight 19 8
click_tile 14 8
expect 'Soldier can reach 14,8 '
move Soldier 17 9
finish
