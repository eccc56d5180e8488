#!/usr/bin/env bash
# Leads the party round a corner, turns back on it, and watches the queue. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

needs_display party
start party

# walk KEY PATTERN: holds a key until the hero has entered a tile that matches.
walk() {
    mark
    xdotool keydown "$1"
    expect "the hero enters $2"
    xdotool keyup "$1"
    expect 'the hero is Arrived at \(([0-9]+), ([0-9]+), 0\)'
}

step 'the party follows in single file'
expect 'the thief is Arrived'
walk s '\(24, 12, 0\)'
walk a '\(21, 1[0-2], 0\)'
x=${BASH_REMATCH[1]} y=${BASH_REMATCH[2]}
expect "the knight is Arrived at \\($((x + 1)), $y, 0\\)"
screenshot party

step 'it makes way when the hero turns back'
walk d '\(26, 1[0-2], 0\)'

step 'a shout throws it back, and it returns'
mark
xdotool key space
expect 'the hero shouts'
expect 'the knight is Arrived'

step 'each villager has its turn at the well'
since=0
for villager in 0 1 2 3 4 5; do
    expect "villager $villager draws water at \\(28, 13, 0\\)"
done
screenshot party-queue
finish
