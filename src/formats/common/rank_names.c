#include "formats/common/rank_names.h"

#include "base/limits.h"
#include "base/number.h"
#include "io/path.h"

bool rf_rank_names_parse(rf_span digits, int32_t *rank)
{
    return rf_number_parse_index(digits, rank) && *rank < RF_MAX_RANKS;
}

bool rf_rank_names_take(rf_span *text, int32_t *rank)
{
    rf_span digits = rf_span_leading_digits(*text);

    *text = rf_span_between(rf_span_end(digits), rf_span_end(*text));
    return rf_rank_names_parse(digits, rank);
}

/* "rank3", "rank_3", "rank-3" or "rank.3" */
static bool find_named_rank(rf_span name, int32_t *rank)
{
    const char *word = rf_span_find_last(name, "rank");

    if (!word) {
        return false;
    }
    rf_span rest = rf_span_between(word + strlen("rank"), rf_span_end(name));

    if (rest.length > 0 && strchr("_-.", rest.start[0])) {
        rest = (rf_span){rest.start + 1, rest.length - 1};
    }
    return rf_rank_names_take(&rest, rank);
}

int32_t rf_rank_names_find(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));
    rf_span folder = rf_span_between(path, name.start - (name.start > path));
    const char *slash = rf_span_find_last(folder, "/");
    size_t numbers = 0;
    int32_t found = -1;
    int32_t rank;

    if (find_named_rank(name, &rank)) {
        return rank;
    }
    for (rf_span field; rf_span_next_field(&name, ".", &field);) {
        if (rf_rank_names_parse(field, &rank)) {
            found = rank;
            numbers++;
        }
    }
    if (numbers == 1) {
        return found;
    }
    folder = slash ? rf_span_between(slash + 1, rf_span_end(folder)) : folder;
    return rf_span_starts_with(folder, "rank") && find_named_rank(folder, &rank) ? rank : -1;
}

/* Where the number starts in which the names first differ. */
static size_t common_prefix_length(rf_sources sources)
{
    const char *first = rf_path_base(sources.items[0].path);
    size_t length = strlen(first);

    for (size_t i = 1; i < sources.count; i++) {
        const char *name = rf_path_base(sources.items[i].path);
        size_t same = 0;

        while (same < length && name[same] == first[same]) {
            same++;
        }
        length = same;
    }
    while (length > 0 && rf_is_digit(first[length - 1])) {
        length--;
    }
    return length;
}

static bool number_by_difference(rf_sources sources, int32_t *ranks)
{
    size_t prefix = common_prefix_length(sources);
    const char *suffix = NULL;

    for (size_t i = 0; i < sources.count; i++) {
        rf_span rest = rf_span_of(rf_path_base(sources.items[i].path) + prefix);

        /* Numbers far beyond the count of files are those of jobs or processes. */
        if (sources.items[i].claim.rank >= 0 || !rf_rank_names_take(&rest, &ranks[i]) ||
            (size_t)ranks[i] > 2 * sources.count || (suffix && !rf_span_is(rest, suffix))) {
            return false;
        }
        suffix = rest.start;
    }
    return true;
}

int32_t *rf_rank_names_find_all(rf_sources sources)
{
    int32_t *ranks = rf_allocate(sources.count, sizeof *ranks);

    if (sources.count < 2 || !number_by_difference(sources, ranks)) {
        for (size_t i = 0; i < sources.count; i++) {
            ranks[i] = sources.items[i].claim.rank;
        }
    }
    return ranks;
}
