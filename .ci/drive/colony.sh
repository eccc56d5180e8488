#!/usr/bin/env bash
# Builds in the colony, saves it, lets raiders break in, and loads both the save and files that are not saves.
# See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

# count PATTERN LEAST: whether this many lines since the mark match.
count() {
    (($(tail -n "+$((since + 1))" "$log" | grep -cE -- "$1") >= $2))
}

# refuses DETAIL: loads the save file, and checks that it is refused for this reason.
refuses() {
    click 'Load'
    expect 'Load: '
    check "the file is refused with: $1" has_logged "Load: Err\(\"colony.save.ron is not a save: $1"
    refute 'UTF'
}

save=$scratch/colony.save.ron
needs_display colony
start colony

step 'with nothing saved, a load says so'
click 'Load'
expect 'Load: Err.*colony.save.ron'

step 'a file that is not a whole colony is refused, and the steps below use the colony that was kept'
click 'Save'
expect 'Save: Ok'
mv "$save" "$scratch/whole"
echo 'Buy milk' >"$save"
refuses 'line 1 cannot be read'
screenshot colony-refusal
cp "$root/assets/tiles.png" "$save"
refuses 'it is not a text file'
echo '(resources: {}, entities: {})' >"$save"
refuses 'it has no map'
sed 's/Kind": Store/Kind": Quarry/' "$scratch/whole" >"$save"
refuses 'it has no store'
sed 's/Kind": Sheep/Kind": Colonist/' "$scratch/whole" >"$save"
refuses 'one of its entities is incomplete'
sed '/ barrels: /d' "$scratch/whole" >"$save"
refuses 'it contains incomplete or unknown data'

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

# From here on, raiders come only when they are called, however slow the machine is.
click 'Save'
expect 'Save: Ok'
sed -i 's/seconds_to_raid: .*/seconds_to_raid: 9999.0,/' "$save"
click 'Load'
expect 'Load: Ok'

step 'a save from the browser loads too'
sed -i 's/"colony::/"web::colony::/' "$save"
check 'the save has the names that the browser writes' grep -q '"web::colony::Kind"' "$save"
click 'Load'
expect 'Load: Ok'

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

step 'raiders scatter the sheep and break in, the guard shoots, and the breach is repaired'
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

step 'the Shift button adds a post, as the key does'
click_tile 26 3 3
expect 'post 0 of the guard is \(26, 3, 0\)'
click 'Shift'
click_tile 29 4 3
expect 'post 1 of the guard is \(29, 4, 0\)'
click 'Shift'
click_tile 29 4 3
expect 'post 0 of the guard is \(29, 4, 0\)'

step 'a planned wall and a built wall each become a door'
click_tile 30 13
expect 'planned # at \(30, 13, 0\)'
click 'Door'
click_tile 30 13
expect 'the planned wall at \(30, 13, 0\) becomes a door'
door=$since
click_tile 18 13
expect 'the wall at \(18, 13, 0\) becomes a door'
since=$door
expect 'built \+ at \(30, 13, 0\)'
click 'Wall'

step 'an outline round the guard and a solid block are finished, and nobody is walled in'
planning=$since
drag 28 3 31 3
drag 31 4 31 6
drag 30 6 28 6
drag 28 5 28 4
for row in 14 15 16; do drag 29 "$row" 31 "$row"; done
screenshot colony-plans
since=$planning
expect 'waits for a character to leave'
wait_for 'the outline' count 'built # at \((2[89]|3[01]), [3-6], 0\)' 12
wait_for 'the block' count 'built # at \((29|3[01]), 1[4-6], 0\)' 9
screenshot colony-walls
since=0
refute 'is walled in'
finish

