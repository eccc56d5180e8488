#!/usr/bin/env bash
# Shoves a body that avian2d moves off its path, and sees it find another.

# shellcheck source=.ci/drive/lib.sh
source "$(dirname "$0")/lib.sh"

# Whether the first news after the shove is a route, and so not the one that follows an arrival.
has_replanned() {
    sed -n '/shoved at/,$p' "$log" | grep -E -m 1 'route |arrived at' | grep -q 'route Found'
}

start physics

step 'left alone, the body keeps to its first route'
expect 'arrived at \(20, 9, 0\)'
check 'it searched once' test "$(sed '/arrived at/q' "$log" | grep -c 'route ')" = 1

step 'shoved, it searches again and arrives'
click_tile 21 1
expect 'arrived at \(21, 1, 0\)'
click_tile 1 1
expect 'route Found'
mark
xdotool key space
expect 'shoved at'
expect 'route Found'
screenshot physics
expect 'arrived at \(1, 1, 0\)'
check 'it searched on the way' has_replanned

step 'a crate is an obstacle, and is not pushed along to where it would bar the way'
click_tile 11 7
expect 'route TargetBlocked'
finish
