#!/usr/bin/env bash
# Clicks on a yard in 3D, and on the gallery above it. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

needs_display ground_3d
start ground_3d
wait_for_still_view

# Places on the screen are in pixels, as the camera never moves.
step 'the hero takes a lift to the gallery, and stands as far above it as he did above the yard'
mouse mousemove 640 150 click 1
expect 'clicked \(6, 9, 1\)'
expect 'arrived at \(6, 9, 1\), \[6.00, 3.45, -9.00\]'

step 'he comes down again, to the far corner of the yard'
mouse mousemove 215 505 click 1
expect 'clicked \(0, 0, 0\)'
screenshot ground_3d
expect 'arrived at \(0, 0, 0\), \[-?0.00, 0.45, -?0.00\]'

step 'a click beside the map does nothing'
mouse mousemove 100 200 click 1
refute 'clicked'
finish
