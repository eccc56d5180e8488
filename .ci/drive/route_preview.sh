#!/usr/bin/env bash
# Points at tiles, and checks the routes and how they are sliced. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

needs_display route_preview
start route_preview

step 'the route to the cursor is found ten steps at a time'
hover_tile 13 11
expect '\(24, 14, 0\) to \(13, 11, 0\): weight ([0-9.]+), ([0-9]+) steps in ([0-9]+) frames'
weight=${BASH_REMATCH[1]} steps=${BASH_REMATCH[2]} frames=${BASH_REMATCH[3]}
check "$steps steps take $frames frames" test "$frames" -gt 1 -a $((frames * 10)) -ge "$steps"
screenshot route_preview

step 'the well is blocked, and the rampart, once dragged into view, is out of reach with no search'
hover_tile 28 14
expect 'to \(28, 14, 0\): TargetBlocked'
drag 30 10 30 6 2
hover_tile 31 22
expect 'to \(31, 22, 0\): Unreachable, 0 steps'

step 'a larger slice gives the same answer at once'
click 1000
hover_tile 13 11
expect "to \(13, 11, 0\): weight $weight, $steps steps in 1 frames"

step 'a click moves the start'
click_tile 30 14
hover_tile 34 14
expect '\(30, 14, 0\) to \(34, 14, 0\): weight 4.00'
finish
