#!/usr/bin/env bash
# Has a colony build its house, saves it, lets raiders break in, and loads it again. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# count PATTERN LEAST: whether this many lines since the mark match.
count() {
    (($(tail -n "+$((since + 1))" "$log" | grep -cE -- "$1") >= $2))
}

needs_display colony
start colony

step 'with nothing saved, a load says so'
click 'Load'
expect 'Load: Err.*colony.save.ron'

step 'colonists fetch stone and build, while the guard walks his round'
click 'Fast'
building=$since
expect 'built # at .*, 2[0-9] to go|built # at .*, 1[0-9] to go'
screenshot colony-building
expect 'the guard is at post 1, \(12, 15, 0\)'

step 'a game that is saved in mid-haul is finished after a load'
click 'Save'
expect 'Save: Ok'
click 'Load'
expect 'Load: Ok'
expect ', 0 to go'
since=$building
refute 'raiders come'

step 'a wall that would shut the door is refused, and one beside it is built'
click_tile 23 10
expect 'refused at \(23, 10, 0\): That wall would cut'
drag 16 11 17 11
expect 'planned # at \(17, 11, 0\)'
expect 'a colonist opens the door at \(22, 10, 0\)'
wait_for 'both walls' count 'built # at \(1[67], 11, 0\)' 2

step 'the guard takes a new round from clicks'
click_tile 30 4 3
xdotool keydown shift
click_tile 30 15 3
xdotool keyup shift
expect 'the guard is at post 1, \(30, 15, 0\)'
click 'Save'
expect 'Save: Ok'

step 'raiders scatter the sheep and break in, the guard shoots, and the breach is mended'
click 'Paths'
click 'Raid now'
expect 'a sheep flees'
expect 'a raider broke # at (\([0-9]+, [0-9]+, 0\))'
breach=${BASH_REMATCH[1]//[()]/.}
screenshot colony-raid
expect 'a raider takes a barrel'
expect 'the guard shoots'
wait_for 'the end of the raid' count 'a raider is gone' 5
expect "built # at $breach"

step 'after a load the guard walks the round that was saved'
click 'Load'
expect 'Load: Ok'
expect 'the guard is at post 0, \(30, 4, 0\)'
screenshot colony
finish
