#include "analysis/compare/region_name.h"

#include "base/memory.h"
#include "base/number.h"

/* How tools write a position after a name. Its line follows the separator. */
static const struct notation {
    const char *opening;
    const char *separator;
    const char *closing;
} notations[] = {
    {" [{", "} {", "}]"},                     /* TAU: solve [{app.c} {40,1}-{80,1}] */
    {" [OpenMP location: file:", " <", ">]"}, /* TAU with OPARI: ...file:app.c <40, 80>] */
    {" @", ":", ""},                          /* Score-P: !$omp parallel @app.c:40 */
    {" (", ":", ")"},                         /* py-spy: solve (app.py:40) */
};

static bool take_position(const struct notation *notation, rf_region_name *parts)
{
    rf_span text = parts->stem;
    const char *opening = rf_span_find_last(text, notation->opening);

    if (!opening || !rf_span_drop_suffix(&text, notation->closing)) {
        return false;
    }
    rf_span position = rf_span_between(opening, rf_span_end(text));
    const char *separator = rf_span_skip(&position, notation->opening)
                                ? rf_span_find_last(position, notation->separator)
                                : NULL;

    if (!separator) {
        return false;
    }
    rf_span rest = rf_span_between(separator + strlen(notation->separator), rf_span_end(text));
    int32_t line;

    if (!rf_number_parse_index(rf_span_leading_digits(rest), &line)) {
        return false;
    }
    *parts = (rf_region_name){rf_span_trim(rf_span_between(text.start, opening)),
                              rf_span_between(position.start, separator), line};
    return true;
}

/* OProfile's namesakes have only a path: solve [/src/app.c]. */
static void take_path(rf_region_name *parts)
{
    rf_span text = parts->stem;
    const char *opening = rf_span_find_last(text, " [/");

    if (opening && rf_span_drop_suffix(&text, "]")) {
        parts->stem = rf_span_between(text.start, opening);
        parts->file = rf_span_between(opening + strlen(" ["), rf_span_end(text));
    }
}

rf_region_name rf_region_name_parse(const char *name)
{
    rf_region_name parts = {rf_span_of(name), rf_span_of(""), -1};

    for (size_t i = 0; i < RF_COUNT_OF(notations); i++) {
        if (take_position(&notations[i], &parts)) {
            break;
        }
    }
    if (parts.line < 0) {
        take_path(&parts);
    }
    if (rf_span_ends_with(parts.stem, ") C")) {
        rf_span_drop_suffix(&parts.stem, " C");
    }
    rf_span_drop_suffix(&parts.stem, "()");
    return parts;
}
