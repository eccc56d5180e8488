#!/usr/bin/env bash
# Plays both squads in one window, where every frame is rolled back. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

needs_display two_players
start two_players

step 'the western squad takes the first flag'
click_tile 11 9
expect 'the score is \[1, 0\]'

step 'the eastern squad takes the second'
click_tile 27 9 3
expect 'the score is \[1, 1\]'
screenshot two_players
since=0
refute 'desync'
finish
