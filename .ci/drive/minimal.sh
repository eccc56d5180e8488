#!/usr/bin/env bash
# Watches the smallest program. See lib.sh for the settings.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

needs_display minimal
start minimal

step 'the character finds a route, and ends up drawn at its target'
expect 'Found'
expect 'arrived at \(4, 2, 0\)'
wait_for 'the white square on the target' has_colour 960 200 ffffff
snap minimal
finish
