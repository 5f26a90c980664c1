#include "options.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum setting_id { RANKS, RECORDS, PATHS, DEPTH, MESSAGES, UNEVEN, PIPELINE, SEED, SETTING_COUNT };

struct setting {
    const char *name;
    const char *meaning;
    uint64_t preset;
    uint64_t least;
    uint64_t most;
};

static const struct setting SETTINGS[SETTING_COUNT] = {
    [RANKS] = {"--ranks", "MPI ranks", 16, 1, 10000000},
    [RECORDS] = {"--records", "trace records of all ranks together", 1000000, 1, 1000000000000},
    [PATHS] = {"--paths", "distinct call paths", 1500, 8, 100000000},
    [DEPTH] = {"--depth", "regions on the deepest stack, if paths allow", 12, 4, 100000000},
    /* An exchange takes six records for its two messages, which bounds their share. */
    [MESSAGES] = {"--messages", "percent of records that are sends or receives", 2, 0, 30},
    [UNEVEN] = {"--uneven", "call paths of a trace in which one rank is far slower", 0, 0, 1000},
    [PIPELINE] = {"--pipeline", "1 to pass messages only from each rank to the next", 0, 0, 1},
    [SEED] = {"--seed", "equal seeds give equal runs", 1, 0, UINT64_MAX},
};

static enum setting_id find_setting(const char *name)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        if (strcmp(SETTINGS[id].name, name) == 0) {
            return id;
        }
    }
    errx(EXIT_USAGE, "unknown option '%s'; see --help", name);
}

static uint64_t parse_value(const struct setting *setting, const char *text)
{
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || errno != 0 || value < setting->least ||
        value > setting->most) {
        errx(EXIT_USAGE, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
             setting->name, setting->least, setting->most, text);
    }
    return value;
}

struct options options_parse(int count, char **arguments)
{
    uint64_t values[SETTING_COUNT];
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        values[id] = SETTINGS[id].preset;
    }
    for (int i = 0; i < count; i += 2) {
        enum setting_id id = find_setting(arguments[i]);
        values[id] = parse_value(&SETTINGS[id], i + 1 < count ? arguments[i + 1] : "");
    }
    return (struct options){
        .seed = values[SEED],
        .records = values[RECORDS],
        .ranks = (uint32_t)values[RANKS],
        .paths = (uint32_t)values[PATHS],
        .depth = (uint32_t)values[DEPTH],
        .uneven_paths = (uint32_t)values[UNEVEN],
        .is_pipeline = values[PIPELINE] == 1,
        /* A lone rank has nobody to talk to. */
        .message_percent = values[RANKS] > 1 ? (uint32_t)values[MESSAGES] : 0,
    };
}

void options_describe(FILE *stream)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &SETTINGS[id];
        fprintf(stream, "  %-12s %s (default %" PRIu64 ")\n", setting->name, setting->meaning,
                setting->preset);
    }
}
