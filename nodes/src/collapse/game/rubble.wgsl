// Where the parts that a game has brought down come to rest: on what stands in their way, or on the heap below.

// After this many seconds a part lies still, and its texel says so before its shader's clock comes round.
const STILL: f32 = 60.0;
// A heap takes at most this share of a part's way, so that no low part waits in the air for those above it.
const HIGHEST_HEAP: f32 = 0.3;
// One fall is told of as at most about this many landings.
const MAX_LANDINGS: f32 = 24.0;

// For each part: where it would lie on the ground, and how many metres lower that is.
var<storage> fall_ends: array<vec3f>;
var<storage> fall_heights: array<f32>;
// The parts in each one's way, the nearest first, and the share of the way at which each stops it.
var<storage> first_obstacles: array<i32>;
var<storage> obstacles: array<i32>;
var<storage> obstacle_shares: array<f32>;
// The width and the length of the heap's grid. For each part: its cell, and the metres that it would raise one cell by.
var<storage> heap_size: array<i32>;
var<storage> heap_cells: array<i32>;
var<storage> heap_rises: array<f32>;

// For each part: when its latest fall started, and the shares of its way at which that starts and ends.
var<private> fall_starts: Numbers;
var<private> start_shares: Numbers;
var<private> rest_shares: Numbers;
// The parts that lie on another, and for each part the row of the obstacle that it lies on.
var<private> perched_parts: Integers;
var<private> perches: Integers;
var<private> heap: Numbers;
// The falls in order, two numbers each: a time and a part. Those before `next_fall` have been shown as over.
var<private> falls: Numbers;
var<private> next_fall: i32;

fn clear_rubble() {
    resize_numbers(&fall_starts, part_count());
    resize_numbers(&start_shares, part_count());
    resize_numbers(&rest_shares, part_count());
    resize(&perches, part_count());
    resize(&perched_parts, 0);
    resize_numbers(&falls, 0);
    resize_numbers(&heap, 0);
    next_fall = 0;
}

// A fall's texel is 1 more than the hundredths into the lap. Both textures have red highest.
fn show_fall(part: i32) {
    var start = 0;
    var span = 0;
    if stages[part] == DROPPED {
        start = i32(100.0 * within_lap(fall_starts[part])) + 1;
        let start_share = select(start_shares[part], rest_shares[part], seconds - fall_starts[part] >= STILL);
        span = 4096 * i32(4095.0 * start_share) + i32(4095.0 * rest_shares[part]);
    }
    write_texel(part_textures[1] + part, red_highest(start));
    write_texel(part_textures[2] + part, red_highest(span));
}

fn red_highest(word: i32) -> i32 {
    return (word >> 16u) + (word & 65280) + (word & 255) * 65536;
}

fn show_ended_falls() {
    while (next_fall < count_numbers(&falls)) & (seconds - falls[next_fall] >= STILL) {
        show_fall(i32(falls[next_fall + 1]));
        next_fall += 2;
    }
}

// Lets a part fall from a share of its way, on to the first obstacle from that row on which stands.
fn let_fall(part: i32, share: f32, first_row: i32, moment: f32) {
    var row = first_row;
    while (row < first_obstacles[part + 1]) & !stands(obstacles[row]) {
        row += 1;
    }
    if row < first_obstacles[part + 1] {
        rest_shares[part] = max(obstacle_shares[row], share);
        perches[part] = row;
        push(&perched_parts, part);
    } else {
        rest_shares[part] = max(1.0 - min(heap_up(part) / fall_heights[part], HIGHEST_HEAP), share);
    }
    start_shares[part] = share;
    fall_starts[part] = max(moment, 0.0);
    push_number(&falls, fall_starts[part]);
    push_number(&falls, f32(part));
}

// Gives the height of the heap where a part lands, and adds the part to it.
fn heap_up(part: i32) -> f32 {
    resize_numbers(&heap, heap_size[0] * heap_size[1]);
    let cell = heap_cells[part];
    let height = heap[cell];
    for (var row = cell - heap_size[0]; row <= cell + heap_size[0]; row += heap_size[0]) {
        let rise = heap_rises[part] * select(0.0625, 0.125, row == cell);
        heap[row - 1] += rise;
        heap[row] += 2.0 * rise;
        heap[row + 1] += rise;
    }
    return height;
}

// The rubble that lay on a part which has gone falls on.
fn tip_rubble(moment: f32) {
    var at = 0;
    while at < count(&perched_parts) {
        let part = perched_parts[at];
        if stands(obstacles[perches[part]]) {
            at += 1;
            continue;
        }
        perched_parts[at] = perched_parts[count(&perched_parts) - 1];
        resize(&perched_parts, count(&perched_parts) - 1);
        // One that is still on its way there just keeps falling.
        let is_falling = moment < fall_starts[part] + fall_seconds(part);
        let_fall(part, select(rest_shares[part], start_shares[part], is_falling), perches[part], select(moment, fall_starts[part], is_falling));
        show_fall(part);
    }
}

fn fall_seconds(part: i32) -> f32 {
    return sqrt((rest_shares[part] - start_shares[part]) * fall_heights[part] / 4.905);
}

// Tells of some of the landings of the falls from that row on.
fn announce_landings(first_row: i32) {
    let stride = 2 + 2 * i32(f32(count_numbers(&falls) - first_row) / (2.0 * MAX_LANDINGS));
    for (var row = first_row; (row < count_numbers(&falls)) & shows_falls; row += stride) {
        let part = i32(falls[row + 1]);
        let place = spot_places[part] + (fall_ends[part] - spot_places[part]) * rest_shares[part];
        let lasts = fall_seconds(part);
        announce_part(EVENT_LANDING, place, min(lasts, 1.0), box_diagonal(part_roots[part]), part, fall_starts[part] + lasts);
    }
}
