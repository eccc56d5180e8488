#!/usr/bin/env bash
# Forms an army up, marches it by a waypoint, has the enemy charge it, and attacks until one side wins.
# See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# is_marked X Y RRGGBB: whether a tile has a cross of this colour.
is_marked() {
    locate_tile "$1" "$2"
    has_colour "$x" "$y" "$3"
}

needs_display rts
start rts

step 'a box selects the army of the player, and it forms a box by way of a waypoint'
drag 0 4 11 15
expect '49 are selected'
click 'Box'
click_tile 8 12 3
xdotool keydown shift
click_tile 11 9 3
xdotool keyup shift
expect 'sent to \(11, 9, 0\) in Box, queued: true'
screenshot rts-march
check 'the first click has left a mark' is_marked 8 12 F5C85A
check 'the second click has left a mark' is_marked 11 9 F5C85A
expect '49 against 49, all at rest'
screenshot rts-box

step 'the enemy comes through the gate, and archers shoot from afar'
click 'Enemy charge'
expect 'a Archer strikes from [2-4]\.[0-9] tiles'
expect 'a Swordsman strikes'
expect '[0-9]+ against (3[0-9]|4[0-5])'
screenshot rts

step 'it starts again, and a part of the army takes a line'
click 'Start again'
expect '49 against 49, all at rest'
drag 8 5 10 14
expect '16 are selected'
click 'Line'
click 'Common pace'
click 'Paths'
click_tile 13 9 3
screenshot rts-paths
expect 'on the move'
mark
expect 'all at rest'
screenshot rts-line

step 'the Shift button adds a waypoint, as the key does'
click 'Paths'
click 'Shift'
click_tile 13 12 3
expect 'sent to \(13, 12, 0\) in Line, queued: true, stance: March'
click 'Shift'

step 'a right click on the enemy attacks, and the winner is announced'
click 'Start again'
click 'Common pace'
click_tile 32 9 3
expect 'sent to \(32, 9, 0\) in Line, queued: false, stance: Attack'
screenshot rts-attack
check 'the attack has left a mark' is_marked 32 9 FF7D73
click 'Fast'
# An army that marches in without fighting loses many soldiers before it kills any.
expect '[34][0-9] against 4[0-5]'
# The middle of the battle. Waiting for it gives each half a timeout of its own.
expect ' against [12]?[0-9],|: [12]?[0-9] against'
expect 'You win|The enemy wins'
screenshot rts-winner
click 'Play again'
expect '49 against 49'
finish
