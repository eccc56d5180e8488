#!/usr/bin/env bash
# Walks a Tiled map, and checks that its water, fences and marsh count.

# shellcheck source=.ci/drive/lib.sh
source "$(dirname "$0")/lib.sh"

start tiled

step 'the way across goes round the fence, over the bridge and past the marsh'
expect 'route Found, [0-9]+ tiles, weight 21.49'
screenshot tiled
expect 'arrived at \(20, 4, 0\)'

# Tiles are counted from the middle of the map, (10, 5).
step 'marsh weighs 4'
click_tile 6 0
expect 'route Found, [0-9]+ tiles, weight 13.41'
expect 'arrived at \(16, 5, 0\)'

step 'water and fences block'
click_tile 1 0
expect 'route TargetBlocked'
click_tile -4 0
expect 'route TargetBlocked'

step 'the ground under a tree top can be walked on'
click_tile 4 -3
expect 'arrived at \(14, 2, 0\)'
finish
