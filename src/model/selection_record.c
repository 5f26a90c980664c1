#include "model/selection_record.h"

#include "base/memory.h"

#define LACKS_KEY "rankfold selection lacks"

/* In the order of their bits. None is a part of another. */
static const char *const lack_names[] = {"rest of the run", "calls", "activities", "workers",
                                         "paths"};

static unsigned recorded_lacks(const rf_metadata *metadata)
{
    const char *text = rf_metadata_get(metadata, LACKS_KEY);
    unsigned lacks = 0;

    for (size_t i = 0; i < RF_COUNT_OF(lack_names); i++) {
        lacks |= strstr(text, lack_names[i]) ? 1U << i : 0;
    }
    return lacks;
}

/* Returns the kept value of RF_SELECTION_KEY once `options` is added to it. */
static const char *join_options(const rf_metadata *metadata, const char *options,
                                rf_strings *strings)
{
    const char *earlier = rf_metadata_get(metadata, RF_SELECTION_KEY);
    char *text = rf_text_format("%s%s%s", earlier, *earlier && *options ? ", then " : "", options);
    const char *kept = rf_strings_keep_text(strings, text);

    free(text);
    return kept;
}

static const char *join_lacks(const rf_metadata *metadata, unsigned lacks, rf_strings *strings)
{
    rf_buffer text = {0};

    lacks |= recorded_lacks(metadata);
    for (size_t i = 0; i < RF_COUNT_OF(lack_names); i++) {
        if (lacks & 1U << i) {
            rf_buffer_print(&text, "%s%s", text.length > 0 ? ", " : "", lack_names[i]);
        }
    }
    const char *kept = rf_strings_keep_text(strings, rf_buffer_text(&text));

    rf_buffer_release(&text);
    return kept;
}

void rf_selection_record_add_to(rf_metadata *metadata, rf_strings *strings, const char *options,
                                unsigned lacks)
{
    rf_setting settings[] = {{RF_SELECTION_KEY, join_options(metadata, options, strings)},
                             {LACKS_KEY, join_lacks(metadata, lacks, strings)}};

    for (size_t i = 0; i < RF_COUNT_OF(settings); i++) {
        if (*settings[i].value) {
            rf_metadata_take(metadata, settings[i].key);
            rf_metadata_add(metadata, settings[i].key, settings[i].value);
        }
    }
}

void rf_selection_record_add(rf_profile *profile, const char *options, unsigned lacks)
{
    if (*options || lacks) {
        rf_selection_record_add_to(&profile->metadata, &profile->strings, options, lacks);
        rf_metadata_sort(&profile->metadata);
    }
}

const char *rf_selection_record_options(const rf_profile *profile)
{
    return rf_metadata_get(&profile->metadata, RF_SELECTION_KEY);
}

bool rf_selection_record_lacks(const rf_profile *profile, unsigned lacks)
{
    return (recorded_lacks(&profile->metadata) & lacks) != 0;
}
