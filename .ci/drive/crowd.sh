#!/usr/bin/env bash
# Gives a crowd new orders, and cuts its town in two. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# The count of characters depends on the profile.
answered='answered ([0-9]+) orders in ([0-9]+) ticks, ([0-9]+) from flow fields'

cut_town() {
    drag 256 0 256 319
    expect 'searching: 0, cut_off: [0-9]{3,}'
}

erase_wall() {
    drag 256 0 256 319 3
    expect 'searching: 0, cut_off: 0 '
}

needs_display crowd
start crowd

step 'thousands get their routes over several ticks, each by a search of its own'
expect "$answered"
check 'there are thousands' test "${BASH_REMATCH[1]}" -ge 2000
check 'the budget spread them out' test "${BASH_REMATCH[2]}" -gt 1
check 'none used a flow field' test "${BASH_REMATCH[3]}" -eq 0
refute 'cut_off: [1-9]'

step 'a wall across the town cuts hundreds off, and a gap lets them through'
cut_town
drag 256 150 256 170 3
# A few may have been painted in beside a house.
expect 'searching: 0, cut_off: 1?[0-9] '
screenshot crowd
erase_wall

step 'with flow fields they share searches, which follow the walls too'
click 'Flow fields'
expect "$answered"
check 'nearly all used a flow field' test $((BASH_REMATCH[3] * 10)) -gt $((BASH_REMATCH[1] * 9))
screenshot crowd-flow-fields
cut_town
erase_wall
finish
