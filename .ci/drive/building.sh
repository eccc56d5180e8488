#!/usr/bin/env bash
# Uses the building viewer as a visitor and an editor would. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# expect_route FLOOR_CHANGES: sets `weight` to the whole part of the route's weight.
expect_route() {
    expect " route from .*: weight ([0-9]+)[.0-9]*, $1 floor changes"
    weight=${BASH_REMATCH[1]}
}

needs_display building
start building
expect 'route from Main entrance to Physics lab'
wait_for 'the controls' is_at 'widget [Swap] is '

step 'the visitor takes the stairs, the view follows, and they arrive'
choose From Cafe
choose To 'Chemistry lab'
expect_route 1
by_stairs=$weight
expect 'took West stairs to First floor'
expect 'showing First floor'
expect 'arrived at Chemistry lab, \(7, 14, 1\)'
screenshot building-arrived

step 'the elevator is taken when preferred, though it is further'
click 'Prefer the elevator'
expect_route 1
check "the route is dearer than $by_stairs" test "$weight" -gt "$by_stairs"
expect 'showing Ground floor'
screenshot building
expect 'took Elevator to First floor'
click 'Prefer the elevator'

step 'with no route, it says which option is to blame'
choose To Archive
click 'Limit floor changes'
expect_route 1
click 'Accessible only'
expect_route 1
click 'Enable Edit Map'
click Link
click Elevator
expect 'Elevator is out of service'
expect 'no route from Cafe to Archive: .*Out of service: Elevator'
click 'Enable Debug PathFinding'
click 'Limit floor changes'
expect 'no route .*There is one without "Accessible only"'
screenshot building-no-route
click 'Accessible only'
expect_route 2

step 'a new portal is used, and missed once it is removed'
click 'Enable Edit Map'
click 'Ground floor'
click_tile 8 14
click 'Second floor'
expect 'showing Second floor'
click_tile 8 23
click 'New Stairs'
click 'Add link'
expect 'Refused: .* does not have the role Stairs'
click 'New Portal'
click 'Add link'
expect ': weight 3, 1 floor changes'
screenshot building-links
click 'Remove Portal 4'
expect_route 2
unweighted=$weight

step 'a weight on the only door adds to the total, until it is undone'
click 'Ground floor'
click Weight
click_tile 11 14
expect 'Set the weight of \(11, 14, 0\)'
expect_route 2
check 'a weight of 5 in place of 1 adds 4' test "$weight" -eq $((unweighted + 4))
click Save
expect 'Saved building-edited'
check 'the weight is in the file' grep -q 'at: (11, 14, 0), weight: 5' "$scratch/building-edited.nav.ron"
click Undo
expect_route 2
check 'the total is as it was' test "$weight" -eq "$unweighted"
click 'Enable Debug PathFinding'

step 'staying indoors is further, and diagonals are shorter'
choose From 'Music room'
choose To 'Art studio'
expect_route 0
outdoors=$weight
click 'Stay indoors'
expect_route 0
check "the route is dearer than $outdoors" test "$weight" -gt "$outdoors"
indoors=$weight
click Diagonals
expect_route 0
check "the route is cheaper than $indoors" test "$weight" -lt "$indoors"

step 'a map of another size is drawn, and so is the old map after an undo'
click 'Enable Edit Map'
cp "$root/assets/tactics.nav.ron" "$scratch/building-edited.nav.ron"
click Load
expect 'Loaded building-edited'
screenshot building-other-size
locate_tile 1 7
check 'the loaded map is drawn' shows_map "$x" "$y"
click Undo
expect 'Undone'
catch_up
locate_tile 40 2
check 'the old map is drawn' shows_map "$x" "$y"
finish
