#include "formats/viewers/slog2/previews.h"

#include "base/map.h"
#include "base/sort.h"

/* A key is the line, the shape, and then the category or an arrow's other line. */
enum { SHAPE_SHIFT = 30, BELOW_SHAPE = (1 << SHAPE_SHIFT) - 1 };

/* All totals of one line and shape; for arrows, of one pair of lines. */
typedef struct {
    rf_slog2_total sum;
    const rf_slog2_total *parts;
    size_t part_count;
} preview;

static uint64_t key_of(const rf_drawable *drawable)
{
    uint32_t rest = drawable->shape == RF_SLOG2_ARROW ? drawable->lines[1] : drawable->category;

    return rf_map_pair(drawable->lines[0], (uint32_t)drawable->shape << SHAPE_SHIFT | rest);
}

static rf_slog2_shape shape_of(const rf_slog2_total *total)
{
    return (rf_slog2_shape)((uint32_t)total->key >> SHAPE_SHIFT);
}

uint32_t rf_slog2_total_category(const rf_slog2_total *total)
{
    return shape_of(total) == RF_SLOG2_ARROW ? RF_SLOG2_MESSAGE : total->key & BELOW_SHAPE;
}

void rf_slog2_totals_release(rf_slog2_totals *totals)
{
    free(totals->items);
    *totals = (rf_slog2_totals){0};
}

static void accumulate(rf_slog2_total *total, const rf_slog2_total *more)
{
    total->count += more->count;
    total->summed_seconds[0] += more->summed_seconds[0];
    total->summed_seconds[1] += more->summed_seconds[1];
    total->box.start = RF_MIN(total->box.start, more->box.start);
    total->box.end = RF_MAX(total->box.end, more->box.end);
    total->inclusive += more->inclusive;
    total->exclusive += more->exclusive;
}

static rf_slog2_total total_of(const rf_drawable *drawable)
{
    rf_slog2_box box = {rf_drawable_start(drawable), rf_drawable_end(drawable)};

    return (rf_slog2_total){
        .key = key_of(drawable),
        .count = 1,
        .summed_seconds = {drawable->seconds[0], drawable->seconds[1]},
        .box = box,
        .inclusive = box.end - box.start,
        .exclusive = drawable->shape == RF_SLOG2_STATE ? drawable->exclusive : 0,
    };
}

static int compare_keys(const void *a, const void *b)
{
    return RF_COMPARE(((const rf_slog2_total *)a)->key, ((const rf_slog2_total *)b)->key);
}

void rf_slog2_totals_add(rf_slog2_totals *totals, const rf_drawable *drawables, size_t count)
{
    rf_slog2_totals more = {rf_allocate(count, sizeof *more.items), 0};
    rf_map by_key = {0};

    for (size_t i = 0; i < count; i++) {
        rf_slog2_total one = total_of(&drawables[i]);
        uint32_t place = rf_map_get(&by_key, one.key);

        if (place == RF_NONE) {
            rf_map_put(&by_key, one.key, (uint32_t)more.count);
            more.items[more.count++] = one;
        } else {
            accumulate(&more.items[place], &one);
        }
    }
    rf_sort(more.items, more.count, sizeof *more.items, compare_keys);
    rf_slog2_totals_join(totals, &more);
    rf_slog2_totals_release(&more);
    rf_map_release(&by_key);
}

void rf_slog2_totals_join(rf_slog2_totals *totals, const rf_slog2_totals *more)
{
    rf_slog2_totals joined = {rf_allocate(totals->count + more->count, sizeof *joined.items), 0};

    for (size_t old = 0, added = 0; old < totals->count || added < more->count;) {
        bool is_old = added == more->count ||
                      (old < totals->count && totals->items[old].key <= more->items[added].key);
        const rf_slog2_total *next = is_old ? &totals->items[old++] : &more->items[added++];

        if (joined.count > 0 && joined.items[joined.count - 1].key == next->key) {
            accumulate(&joined.items[joined.count - 1], next);
        } else {
            joined.items[joined.count++] = *next;
        }
    }
    free(totals->items);
    *totals = joined;
}

static int compare_previews(const void *first, const void *second)
{
    const preview *a = first;
    const preview *b = second;
    int order = rf_slog2_compare_boxes(a->sum.box, b->sum.box);

    return order != 0 ? order : RF_COMPARE(a->sum.key, b->sum.key);
}

static void put_preview(rf_buffer *out, const preview *shown)
{
    const rf_slog2_total *sum = &shown->sum;
    uint32_t line = (uint32_t)(sum->key >> 32);
    double extent = sum->box.end - sum->box.start;
    rf_drawable mean = {
        .lines = {line, shape_of(sum) == RF_SLOG2_ARROW ? sum->key & BELOW_SHAPE : line},
        .shape = shape_of(sum) & 3,
    };

    for (size_t i = 0; i < 2; i++) {
        double seconds = sum->summed_seconds[i] / (double)sum->count;

        mean.seconds[i] = RF_MIN(RF_MAX(seconds, sum->box.start), sum->box.end);
    }
    rf_slog2_put_outline(out, &mean);
    rf_slog2_put_box(out, sum->box);
    rf_slog2_put(out, sum->count, 8);
    rf_slog2_put(out, shown->part_count, 4);
    for (const rf_slog2_total *part = shown->parts; part < shown->parts + shown->part_count;
         part++) {
        rf_slog2_put(out, rf_slog2_total_category(part), 4);
        rf_slog2_put_ratio(out, part->inclusive, extent);
        rf_slog2_put_ratio(out, part->exclusive, extent);
        rf_slog2_put(out, part->count, 8);
    }
}

static bool belongs_to(const preview *shown, const rf_slog2_total *total)
{
    return shape_of(total) != RF_SLOG2_ARROW &&
           shown->sum.key >> SHAPE_SHIFT == total->key >> SHAPE_SHIFT;
}

static void put_list(rf_buffer *out, const rf_slog2_totals *totals, bool of_states)
{
    preview *previews = NULL;
    size_t capacity = 0;
    size_t count = 0;

    for (size_t i = 0; i < totals->count; i++) {
        const rf_slog2_total *total = &totals->items[i];

        if ((shape_of(total) == RF_SLOG2_STATE) != of_states) {
            continue;
        }
        if (count > 0 && belongs_to(&previews[count - 1], total)) {
            accumulate(&previews[count - 1].sum, total);
            previews[count - 1].part_count++;
        } else {
            RF_RESERVE(previews, capacity, count + 1);
            previews[count++] = (preview){*total, total, 1};
        }
    }
    rf_sort(previews, count, sizeof *previews, compare_previews);
    rf_slog2_put(out, count, 4);
    for (size_t i = 0; i < count; i++) {
        put_preview(out, &previews[i]);
    }
    free(previews);
}

void rf_slog2_put_previews(rf_buffer *out, const rf_slog2_totals *totals)
{
    put_list(out, totals, false);
    put_list(out, totals, true);
}
