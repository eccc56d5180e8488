#!/usr/bin/env bash
# Walks the level of the shapes example as every type of tilemap, and paints it.

# shellcheck source=.ci/drive/lib.sh
source "$(dirname "$0")/lib.sh"

# The cheapest way across on each type, by a plain Dijkstra search over the level's digits.
weights=(
    'Diamond=15.66' 'Staggered=19.31'
    'Hex rows=15.00' 'Odd rows=15.00' 'Even rows=15.00'
    'Hex columns=15.00' 'Odd columns=15.00' 'Even columns=14.00'
    'Square=15.66'
)

start shapes
expect 'arrived at \(12, 4, 0\)'
click 'Blocked cells'

for entry in "${weights[@]}"; do
    type=${entry%=*} weight=${entry#*=}
    step "$type"
    click "$type"
    expect 'route Found, [0-9]+ tiles, weight ([0-9.]+)'
    check "the way across weighs $weight" test "${BASH_REMATCH[1]}" = "$weight"
    screenshot "shapes-${type// /-}"
    expect 'arrived at \(12, 4, 0\)'
    # The map is centred on the origin.
    click_tile 0 0
    expect 'arrived at \(6, 4, 0\)'
done

step 'a painted rock blocks its cell, and the hero sets off when it goes'
locate_tile 0 2
mouse mousemove "$x" "$y" click 3
expect 'painted \(6, 5\)'
click_tile 0 2
expect 'route TargetBlocked'
mouse click 3
expect 'arrived at \(6, 5, 0\)'
finish
