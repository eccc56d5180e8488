# shellcheck shell=bash
# Drives an example on a display of its own, and checks what it logs. Source this from a script.
#
#   EXAMPLES_DIR     the folder of built examples (default: the dev build's)
#   SCREENSHOT_DIR   where screenshots and logs go (default: target/screenshots)
#   DRIVE_TIMEOUT    the seconds that one step may take (default: 180)
#
# Each action notes the end of the log, and `expect` waits for a line after that. Widgets and tiles are
# found by the lines that examples/common/trace.rs logs.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
examples=$(realpath "${EXAMPLES_DIR:-${CARGO_TARGET_DIR:-$root/target}/debug/examples}")
screenshots=$(realpath -m "${SCREENSHOT_DIR:-$root/target/screenshots}")
patience=${DRIVE_TIMEOUT:-180}
# The example's working directory, which gets the maps that it saves.
scratch=$(mktemp -d)
example='' example_pid='' display_pid='' log=/dev/null since=0
mkdir -p "$screenshots"

# Ends the example and its display.
stop() {
    for pid in $example_pid $display_pid; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" 2>/dev/null || true
    done
    example_pid='' display_pid=''
    rm -f "$scratch/display"
}

clean_up() {
    stop
    rm -rf "$scratch"
}
trap clean_up EXIT

step() {
    echo "$example: $*"
}

fail() {
    echo "$example: FAILED: $*" >&2
    tail -n 30 "$log" >&2
    if [[ -n $example_pid ]]; then snap "$example-failure" || true; fi
    exit 1
}

# wait_for DESCRIPTION COMMAND...
wait_for() {
    local deadline=$((SECONDS + patience))
    until "${@:2}"; do
        if [[ -n $example_pid ]] && ! kill -0 "$example_pid" 2>/dev/null; then
            fail "it ended while waiting for $1"
        fi
        ((SECONDS < deadline)) || fail "waited $patience s for $1"
        sleep 0.05
    done
}

# start EXAMPLE [ARGUMENT...]
start() {
    example=$1 log=$screenshots/$1.log since=0
    [[ -x $examples/$example ]] || fail "$examples/$example is not built"
    Xvfb -displayfd 3 -screen 0 1280x720x24 -nolisten tcp -noreset 3>"$scratch/display" 2>"$log" &
    display_pid=$!
    wait_for 'Xvfb to start' grep -qs . "$scratch/display"
    DISPLAY=:$(<"$scratch/display")
    export DISPLAY
    env -C "$scratch" -u WAYLAND_DISPLAY NO_COLOR=1 TILEPATH_TRACE=1 WINIT_X11_SCALE_FACTOR=1 \
        RUST_LOG="warn,tilepath_examples=info,$example=debug" "$examples/$example" "${@:2}" >"$log" 2>&1 &
    example_pid=$!
    wait_for 'the window' focus_window
}

# There is no window manager to do it.
focus_window() {
    xdotool search --onlyvisible --name "^(Tilepath|$example\$)" windowfocus 2>/dev/null
}

# Checks that the example is still running and has logged no error.
finish() {
    kill -0 "$example_pid" || fail 'it has ended'
    since=0
    refute 'panicked| ERROR (bevy_ecs|bevy_asset|bevy_tilepath|tilepath)'
    step 'all is well'
}

mark() {
    since=$(wc -l <"$log")
}

# Prints the last line since the mark that matches, or fails.
logged() {
    tail -n "+$((since + 1))" "$log" | grep -E -- "$1" | tail -n 1 | grep .
}

has_logged() {
    logged "$1" >/dev/null
}

# expect PATTERN: waits for a line since the mark. Its groups are then in BASH_REMATCH.
expect() {
    wait_for "a line like: $1" has_logged "$1"
    [[ $(logged "$1") =~ $1 ]]
}

refute() {
    if has_logged "$1"; then fail "it logged: $(logged "$1")"; fi
}

# check DESCRIPTION COMMAND...
check() {
    "${@:2}" || fail "it is not so that $1"
}

# is_at PREFIX: whether the latest line with this start gives a place. Its numbers go to BASH_REMATCH.
is_at() {
    [[ $(grep -F -- "$1" "$log" | tail -n 1) =~ is\ at\ (-?[0-9]+)\ (-?[0-9]+)(\ with\ tiles\ of\ ([0-9]+))?$ ]]
}

wait_for_still_view() {
    wait_for 'the camera to rest' is_at ': view is '
}

# Sets x and y to the middle of a tile.
locate_tile() {
    wait_for_still_view
    x=$((BASH_REMATCH[1] + $1 * BASH_REMATCH[4]))
    y=$((BASH_REMATCH[2] - $2 * BASH_REMATCH[4]))
}

# Runs xdotool up to a release of a button, and waits until the example has dealt with it.
mouse() {
    mark
    xdotool "$@"
    expect 'button released'
}

# click LABEL
click() {
    wait_for "the widget \"$1\"" is_at "widget [$1] is "
    mouse mousemove "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}" click 1
}

# choose DROP_DOWN ITEM
choose() {
    click "$1"
    click "$2"
    wait_for 'the drop-down to close' has_logged "widget \[$2\] is gone"
}

# click_tile X Y [BUTTON]
click_tile() {
    locate_tile "$1" "$2"
    mouse mousemove "$x" "$y" click "${3:-1}"
}

# drag X1 Y1 X2 Y2 [BUTTON]: from one tile to another in a single move of the mouse.
drag() {
    locate_tile "$1" "$2"
    local from=("$x" "$y")
    locate_tile "$3" "$4"
    mouse mousemove "${from[@]}" mousedown "${5:-1}" mousemove "$x" "$y" mouseup "${5:-1}"
}

# drag_east_side X Y1 Y2 [BUTTON]: along the east side of a column of tiles, just inside it.
drag_east_side() {
    locate_tile "$1" "$2"
    local side=$((x + BASH_REMATCH[4] * 2 / 5)) top=$y
    locate_tile "$1" "$3"
    mouse mousemove "$side" "$top" mousedown "${4:-1}" mousemove "$side" "$y" mouseup "${4:-1}"
}

# snap NAME: a picture of the screen, which may be some frames behind the log.
snap() {
    import -window root "$screenshots/$1.png"
}

# Waits the few frames that it takes for all that has been logged to show.
catch_up() {
    # This hides the script's mark, and so leaves it alone.
    local since
    mark
    xdotool key F12
    wait_for 'the screen to catch up' has_logged 'the screen has caught up'
}

screenshot() {
    catch_up
    snap "$1"
}

# hover_tile X Y
hover_tile() {
    locate_tile "$1" "$2"
    mark
    xdotool mousemove "$x" "$y"
}

# has_colour X Y RRGGBB: whether a pixel of the screen has this colour.
has_colour() {
    import -window root -crop "1x1+$1+$2" -depth 8 txt:- | grep -qi "#$3"
}

# shortcut MODIFIERS KEY. egui reads modifiers once a frame, so they are held for some frames.
shortcut() {
    mark
    xdotool keydown "$1"
    catch_up
    xdotool key "$2"
    catch_up
    xdotool keyup "$1"
}

# shows_map X Y: whether a pixel of the screen is not the window's background.
shows_map() {
    ! has_colour "$1" "$2" 181622
}

# needs_display EXAMPLE: checks that with no display it says so in one line, and fails.
needs_display() {
    example=$1 log=$screenshots/$1-no-display.log
    local status=0
    # A background job ignores Ctrl+C, which Bevy's own log filter lets it remark on.
    env -C "$scratch" --default-signal=INT -u RUST_LOG -u DISPLAY -u WAYLAND_DISPLAY BEVY_ASSET_ROOT="$root" \
        "$examples/$1" >"$log" 2>&1 || status=$?
    check "with no display it exits with 1, but with $status" test "$status" -eq 1
    check 'it says why in one line' test "$(<"$log")" = 'This example needs a window, but no display can be opened.'
}

# show_file EXAMPLE FILE WALKABLE SELECTOR...: has an example show a copy of a file in assets/, and counts its cells.
show_file() {
    stop
    cp "$root/assets/$2" "$root/assets/tiles.png" "$scratch"
    start "$1" "$2" "${@:4}"
    step "it takes a file and what blocks in it: $2 ${*:4}"
    expect "$3 of 231 cells are walkable"
    expect 'arrived at'
    screenshot "$1-file"
    finish
}

# refuse_file EXAMPLE FILE: gives an example a file that is cut short, and checks that the window says why it is refused.
refuse_file() {
    stop
    head -c 300 "$root/assets/$2" >"$scratch/$2"
    start "$1" "$2"
    step 'a broken file is refused in the window'
    expect "level_file: Cannot load $2: .{10}"
    wait_for 'the message' is_at 'widget [Close] is '
    screenshot "$1-refusal"
    click Close
    expect 'widget \[Close\] is gone'
    since=0
    refute 'panicked'
}

# walk_river EXAMPLE: the whole drive of an example that loads the river map, which is the same in every editor.
walk_river() {
    start "$1"

    step 'the way across goes round the fence, over the bridge and past the marsh'
    expect 'route Found, [0-9]+ tiles, weight 21.49'
    screenshot "$1"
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
}
