#!/usr/bin/env bash
# Forms an army up, marches it by a waypoint, and has the enemy charge it. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

needs_display rts
start rts

step 'a box selects the own army, and it forms a box by way of a waypoint'
drag 0 4 11 15
expect '49 are selected'
click 'Box'
click_tile 8 12 3
xdotool keydown shift
click_tile 11 9 3
xdotool keyup shift
expect 'sent to \(11, 9, 0\) in Box, queued: true'
screenshot rts-march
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
finish
