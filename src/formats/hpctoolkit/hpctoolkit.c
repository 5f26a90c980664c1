#include "formats/hpctoolkit/hpctoolkit.h"

#include "formats/hpctoolkit/layout.h"
#include "formats/hpctoolkit/read.h"
#include "io/path.h"

/* A claim's `thread` tells which of a database's files it is. Only the first two are read. */
enum { META, VALUES, NEEDED_COUNT };

static const char *const tags[] = {"meta", "prof", "ctxt", "trce"};

const char *const rf_hpctoolkit_parts[] = {
    "meta.db", "profile.db", "cct.db", "trace.db", "FORMATS.md", "metrics", "src", NULL,
};

const char *rf_hpctoolkit_advice(const char *path)
{
    rf_span name = rf_span_of(rf_path_base(path));

    if (rf_span_ends_with(name, ".hpcrun")) {
        return "is a raw measurement of HPCToolkit; run hpcstruct and hpcprof on its directory, "
               "and name the database that hpcprof writes";
    }
    if (rf_span_is(name, "experiment.xml")) {
        return "is an HPCToolkit database older than format 4; run the hpcprof of release 2022.10 "
               "or later on the measurements";
    }
    return NULL;
}

static rf_claim claim_content(const char *path, rf_span start)
{
    bool has_magic = rf_span_skip(&start, RF_HPCTOOLKIT_MAGIC);

    (void)path;
    for (size_t part = 0; has_magic && part < RF_COUNT_OF(tags); part++) {
        if (rf_span_starts_with(start, tags[part])) {
            return (rf_claim){RF_PREFER_CUBE_PROFILES, false, -1, (int32_t)part};
        }
    }
    return (rf_claim){0};
}

static bool check_one_database(rf_sources sources, rf_error *error)
{
    for (const rf_source *source = sources.items + 1; source < sources.items + sources.count;
         source++) {
        if (source->claim.thread == source[-1].claim.thread) {
            return rf_fail(error,
                           "%s and %s belong to two databases, each of a whole run; name one, or "
                           "compare them with 'rankfold diff'",
                           source[-1].path, source->path);
        }
    }
    return true;
}

/* Any of a database's files stands for all of it. */
static bool read_profile(const rf_context *context, rf_sources sources, rf_profile *profile,
                         rf_error *error)
{
    char *paths[NEEDED_COUNT];
    rf_source needed[NEEDED_COUNT];

    for (size_t part = 0; part < NEEDED_COUNT; part++) {
        paths[part] = rf_path_beside(sources.items->path, rf_hpctoolkit_parts[part]);
        needed[part] = (rf_source){paths[part], rf_path_bytes(paths[part]), &rf_format_hpctoolkit};
    }
    for (size_t i = 0; i < sources.count; i++) {
        if (sources.items[i].claim.thread < NEEDED_COUNT) {
            needed[sources.items[i].claim.thread] = sources.items[i];
        }
    }
    bool ok = check_one_database(sources, error) &&
              rf_hpctoolkit_read(context, &needed[META], &needed[VALUES], profile, error);

    free(paths[META]);
    free(paths[VALUES]);
    return ok;
}

const rf_format rf_format_hpctoolkit = {
    .name = "hpctoolkit",
    .description = "HPCToolkit databases of format 4: meta.db and profile.db",
    .claim_content = claim_content,
    .read_profile = read_profile,
};
