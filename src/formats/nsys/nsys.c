#include "formats/nsys/nsys.h"

#include "formats/nsys/database.h"
#include "formats/nsys/read.h"

#define SQLITE_MAGIC "SQLite format 3"

const char *rf_nsys_advice(const char *path)
{
    static const char *const reports[] = {".nsys-rep", ".qdrep", NULL};

    if (rf_span_ends_with_any(rf_span_of(path), reports)) {
        return "only Nsight Systems can read its reports; run 'nsys export --type sqlite FILE' on "
               "each, and name the .sqlite files";
    }
    return rf_span_ends_with(rf_span_of(path), ".sqlite.gz")
               ? "a database is not read from gzip; unpack it with gunzip"
               : NULL;
}

static bool has_usual_name(const char *path)
{
    return rf_span_ends_with(rf_span_of(path), ".sqlite");
}

#ifdef RANKFOLD_WITH_SQLITE

/* The list of tables may lie anywhere in the file. Where it is lost, only the name can tell. */
static rf_claim claim_content(const char *path, rf_span start)
{
    bool is_export = start.length == 0 && has_usual_name(path);

    if (rf_span_starts_with(start, SQLITE_MAGIC)) {
        rf_nsys_database *database = rf_nsys_database_open(path);

        is_export = rf_nsys_database_is_export(database) ||
                    (rf_nsys_database_damage(database) && has_usual_name(path));
        rf_nsys_database_close(database);
    }
    return rf_claim_without_rank(is_export ? RF_PREFER_RANK_TRACES : RF_UNCLAIMED);
}

static bool probe(rf_sources files, const rf_source *source, rf_error *cause)
{
    rf_nsys_database *database = rf_nsys_database_open(source->path);
    bool ok = rf_nsys_database_is_export(database) || rf_fail(cause, RF_NSYS_NO_EXPORT);

    (void)files;
    rf_nsys_database_close(database);
    return ok;
}

const rf_format rf_format_nsys = {
    .name = "nsys",
    .description = "Nsight Systems' SQLite exports: NAME.sqlite",
    .claim_content = claim_content,
    .probe = probe,
    .open_trace = rf_nsys_read_trace,
};

#else

/* Any database may be an export, so the files of a run that can be read are preferred. */
static rf_claim claim_content(const char *path, rf_span start)
{
    bool may_be_export = rf_span_starts_with(start, SQLITE_MAGIC) &&
                         (has_usual_name(path) || rf_span_find(start, "StringIds"));

    return rf_claim_without_rank(may_be_export ? RF_PREFER_VIEWER_TRACES : RF_UNCLAIMED);
}

static bool refuse(const rf_context *context, rf_sources sources, rf_trace *trace, rf_error *error)
{
    (void)context;
    (void)trace;
    return rf_fail(error,
                   "%s: this rankfold was built without SQLite, which Nsight Systems' exports "
                   "need; install it and rebuild with -DRANKFOLD_WITH_SQLITE=ON",
                   sources.items[0].path);
}

const rf_format rf_format_nsys = {
    .name = "nsys",
    .description = "Nsight Systems' SQLite exports (not in this build)",
    .claim_content = claim_content,
    .open_trace = refuse,
};

#endif
