#!/usr/bin/env bash
# Plays demo5 as a user would. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

found='search: Found, length [0-9]+, weight [0-9.]+, ([0-9]+) steps'
saved=$scratch/village-edited.nav.ron

runs_as_text() {
    example=demo5 log=$screenshots/demo5-text.log
    env -C "$scratch" -u RUST_LOG -u WAYLAND_DISPLAY "$@" "$examples/demo5" >"$log" 2>&1 || fail "it exited with $?"
    check 'the first line says why' grep -q 'as text, as no display' <(head -n 1 "$log")
    check 'it searched' has_logged "$found"
    check 'the chase ended' has_logged 'caught the player'
}

runs_as_text -u DISPLAY
runs_as_text --ignore-signal=INT DISPLAY=not-a-display
step 'with no display, it runs as text'

start demo5
click 'Hold the chaser'

step 'the player walks until the well stops them, and the chaser searches again'
mark
xdotool keydown d
expect 'player entered \(27, 14, 0\)'
expect 'path: .* 27,14$'
wait_for_still_view
xdotool keyup d
refute 'player entered \(28, '

step 'with no heuristic, the search takes more steps'
click 'Show visited cells'
choose Heuristic None
expect "$found"
unguided=${BASH_REMATCH[1]}
screenshot demo5-no-heuristic
choose Heuristic Diagonal
expect "$found"
check "Diagonal takes fewer than $unguided steps" test "${BASH_REMATCH[1]}" -lt "$unguided"
screenshot demo5

step 'with no diagonals, the path is longer'
expect 'search: Found, length ([0-9]+)'
length=${BASH_REMATCH[1]}
click Diagonals
expect 'search: Found, length ([0-9]+)'
check "the path is longer than $length" test "${BASH_REMATCH[1]}" -gt "$length"
expect 'path: .* ([0-9]+),([0-9]+) [0-9,]+ [0-9,]+ 27,14$'
column=${BASH_REMATCH[1]} row=${BASH_REMATCH[2]}
click 'Show visited cells'

step 'a click on the UI paints nothing, and the wheel leaves the view alone'
click 'Enable Edit Map'
click Save
expect 'Saved village-edited'
cp "$saved" "$scratch/unedited"
opened=$since
xdotool mousemove 700 400 click 4
mouse mousemove 1190 100 click 1
click 'Tile #'
expect 'picked rampart_face for layer 1'
click Save
expect 'Saved'
check 'the map is as it was' cmp "$saved" "$scratch/unedited"
since=$opened
refute 'Painted|zoom'

step 'a fast drag paints a whole wall, and the path goes round it'
drag "$column" $((row - 2)) "$column" $((row + 2))
expect 'Painted 5 cells'
expect 'unsaved edits: true'
expect 'path: .* 27,14$'
refute "path:.* $column,$row "
screenshot demo5-editor
click Save
expect 'Saved'
expect 'unsaved edits: false'
check 'the wall is in the file' test "$(cksum <"$saved")" != "$(cksum <"$scratch/unedited")"
cp "$saved" "$scratch/walled"

step 'undo takes the wall away'
shortcut ctrl z
expect 'Undone'
expect "path:.* $column,$row "

step 'Ctrl+Shift+Z redoes, and never undoes'
shortcut ctrl+shift z
expect 'Redone'
shortcut ctrl+shift z
refute 'Undone'
click Undo
expect "path:.* $column,$row "
click Save
expect 'Saved'
check 'the map is as it was' cmp "$saved" "$scratch/unedited"

step 'a thin wall is gone round'
click Edge
drag_east_side "$column" $((row - 2)) $((row + 2))
expect 'Set an edge of 5 cells'
expect 'path: .* 27,14$'
crossing="path:.* ($column,$row $((column + 1)),$row|$((column + 1)),$row $column,$row) "
refute "$crossing"

step 'a door in it is taken, and the edges are saved'
click Door
drag_east_side "$column" "$row" "$row"
expect "Set an edge of \($column, $row, 0\)"
click Ledge
drag_east_side $((column + 3)) $((row - 3)) $((row - 2))
expect 'Set an edge of 2 cells'
click Diagonals
click Diagonals
expect "$crossing"
screenshot demo5-edges
click Save
expect 'Saved'
check 'the file has seven edges' test "$(grep -cE 'kind: (Wall|Open|OneWay)' "$saved")" -eq 7
click Paint

step 'the saved wall loads'
cp "$scratch/walled" "$saved"
click Load
expect 'Loaded'
expect 'path: .* 27,14$'
refute "path:.* $column,$row "

step 'a broken file shows why, and leaves the map as it was'
sed -i 's/collision: Fence/collision: Hedge/' "$saved"
click Load
expect 'village-edited.nav.ron is not a map: line [0-9]+, column [0-9]+: .*Hedge'
screenshot demo5-wrong-file
cp "$root/assets/tiles.png" "$saved"
click Load
expect 'village-edited.nav.ron is not a map: it is not a text file$'
click Save
expect 'Saved'
check 'the map still has its wall' cmp "$saved" "$scratch/walled"

step 'the right button erases, and the path takes the gap'
drag "$column" $((row - 1)) "$column" $((row + 1)) 3
expect 'Erased 3 cells'
expect "path:.* $column,($((row - 1))|$row|$((row + 1))) "

step 'with the editor closed, the wheel zooms'
click 'Enable Debug PathFinding'
expect 'editor closed'
xdotool mousemove 700 400 click 5
expect 'zoom [0-2]\.'

step 'the arrows walk too'
mark
xdotool keydown Left
expect 'player entered \(26, 14, 0\)'
xdotool keyup Left

step 'set free, the chaser catches the player'
click 'Hold the chaser'
expect 'the chaser caught the player'

step 'it starts again from far off, and the plugin has had nothing to warn of'
mark
expect 'search: Found, length ([7-9]|[0-9]{2}),'
since=0
refute 'WARN bevy_tilepath'
finish
