#include "base/ranges.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/sort.h"

void rf_ranges_release(rf_ranges *ranges)
{
    free(ranges->items);
    *ranges = (rf_ranges){0};
}

void rf_ranges_add(rf_ranges *ranges, int32_t first, int32_t last)
{
    rf_range *previous = ranges->count > 0 ? &ranges->items[ranges->count - 1] : NULL;

    if (previous && first <= (int64_t)previous->last + 1) {
        previous->last = RF_MAX(previous->last, last);
        return;
    }
    RF_RESERVE(ranges->items, ranges->capacity, ranges->count + 1);
    ranges->items[ranges->count++] = (rf_range){first, last};
}

static bool parse_range(rf_span text, rf_range *range)
{
    rf_span first;

    rf_span_next_field(&text, "-", &first);
    rf_span last = text.start ? text : first;
    return rf_number_parse_index(rf_span_trim(first), &range->first) &&
           rf_number_parse_index(rf_span_trim(last), &range->last) && range->first <= range->last;
}

static int compare_ranges(const void *a, const void *b)
{
    return RF_COMPARE(((const rf_range *)a)->first, ((const rf_range *)b)->first);
}

bool rf_ranges_parse(rf_ranges *ranges, const char *text, rf_error *error)
{
    rf_span rest = rf_span_of(text);
    rf_range *parsed = rf_allocate(rest.length + 1, sizeof *parsed);
    size_t count = 0;

    for (rf_span field; rf_span_next_field(&rest, ",", &field); count++) {
        if (!parse_range(field, &parsed[count])) {
            free(parsed);
            return rf_fail_usage(error, "'%s' is not a list of ranks; write it as 0-3,64", text);
        }
    }
    rf_sort(parsed, count, sizeof *parsed, compare_ranges);
    for (size_t i = 0; i < count; i++) {
        rf_ranges_add(ranges, parsed[i].first, parsed[i].last);
    }
    free(parsed);
    return true;
}

static int compare_with_range(const void *key, const void *item)
{
    int32_t number = *(const int32_t *)key;
    const rf_range *range = item;

    return (number > range->last) - (number < range->first);
}

bool rf_ranges_contain(const rf_ranges *ranges, int32_t number)
{
    return ranges->count > 0 && bsearch(&number, ranges->items, ranges->count,
                                        sizeof *ranges->items, compare_with_range);
}

size_t rf_ranges_size(const rf_ranges *ranges)
{
    size_t size = 0;

    for (size_t i = 0; i < ranges->count; i++) {
        size += (size_t)((int64_t)ranges->items[i].last - ranges->items[i].first + 1);
    }
    return size;
}

void rf_ranges_print(const rf_ranges *ranges, size_t most, rf_buffer *out)
{
    for (size_t i = 0; i < ranges->count; i++) {
        if (i == most) {
            rf_buffer_append_text(out, ",...");
            break;
        }
        rf_buffer_print(out, "%s%d", i > 0 ? "," : "", ranges->items[i].first);
        if (ranges->items[i].last > ranges->items[i].first) {
            rf_buffer_print(out, "-%d", ranges->items[i].last);
        }
    }
}
