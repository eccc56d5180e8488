#!/usr/bin/env bash
# Lets the monster see the hero, and runs away. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

needs_display wander_and_chase
start wander_and_chase

step 'the monster wanders while the hero is far off'
expect 'wanders from \(3[2-6], 1[2-6], 0\)'
has_left_its_start() {
    logged 'wanders from' | grep -qvF 'from (34, 14, 0)'
}
wait_for 'the monster to leave its tile' has_left_its_start
refute 'gives chase'

step 'it chases the hero who comes into sight, and catches up'
click_tile 32 14
expect 'gives chase'
expect 'caught up at \(3[1-3], 1[3-5], 0\)'
screenshot wander_and_chase

step 'it gives up when the hero outruns it, and wanders again'
click_tile 19 19
expect 'gives up'
mark
expect 'wanders from'
finish
