#!/usr/bin/env bash
# Has dwarves dig their way down, and then a tunnel that the player plans. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

start fortress

step 'dwarves take the stairs, ramps and chutes that they have dug'
click 'Fast'
expect 'the fortress is 2 deep'
for travel in Instant Walked ByGame; do
    expect "by a link that is $travel"
done
screenshot fortress-digging

step 'they dig a tunnel that the player plans'
for _ in 1 2 3 4 5 6 7 8; do
    click 'Up'
    if has_logged 'showing depth 0'; then break; fi
done
click 'Down'
expect 'showing depth 1'
drag 70 64 73 64
expect 'dug Tunnel at \(73, 64, 1\)'
screenshot fortress
finish
