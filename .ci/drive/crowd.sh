#!/usr/bin/env bash
# Gives a crowd new orders, cuts its town in two, and watches occupants share a depot. See lib.sh for the settings.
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
    expect 'searching: 0, cut_off: 0,'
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
expect 'searching: 0, cut_off: 1?[0-9],'
screenshot crowd
erase_wall

step 'with flow fields they share searches, which follow the walls too'
click 'Flow fields'
expect "$answered"
check 'nearly all used a flow field' test $((BASH_REMATCH[3] * 10)) -gt $((BASH_REMATCH[1] * 9))
screenshot crowd-flow-fields
cut_town
erase_wall

step 'as occupants they wait for each other'
click 'Occupants'
expect 'waiting: [1-9]'

step 'in the depot haulers queue at the doors, and make their trips'
click 'Depot'
depot=$since
click 'Held tiles'
click 'Waiters'
expect 'trip ([4-9][0-9]|[0-9]{3,})$'
screenshot crowd-depot

step 'a click gathers all of them, and they come to rest'
click_tile 20 10
expect 'arrived: 40 '
screenshot crowd-meeting
refute 'cut_off: [1-9]'

step 'a guard in the only door of a store blocks them, until he is dismissed'
click_tile 28 4 3
click_tile 35 4
expect 'blocked: 40,'
screenshot crowd-blocked
click_tile 28 4 3
expect 'arrived: 40 '

step 'no two have overlapped, as they do once they are no occupants'
since=$depot
refute '[1-9][0-9]* pairs overlap'
click 'Occupants'
click 'Back to work'
expect '[1-9][0-9]* pairs overlap'

step 'the town is there to go back to'
click 'Town'
expect "$answered"
finish
