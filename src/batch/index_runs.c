#include "batch/index_runs.h"

#include "batch/index_schema.h"
#include "formats/summary/records.h"
#include "io/path.h"

static void add_values(const rf_arguments *arguments, const char *key, rf_words *values)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (strcmp(arguments->options.items[i].key, key) == 0) {
            rf_words_take(values, rf_text_copy(arguments->options.items[i].value));
        }
    }
}

/* As the index stores them, which is trimmed and in UTF-8. */
static rf_strings pool_of(const rf_words *words)
{
    rf_strings pool = {0};

    for (size_t i = 0; i < words->count; i++) {
        rf_strings_add_name(&pool, rf_span_of(words->items[i]));
    }
    return pool;
}

/* Fills in only the names and the summaries. A damaged index has no runs. */
static rf_index_runs read_old_runs(const char *index)
{
    rf_h5_reader *file = rf_h5_open(index);
    rf_records rows = rf_records_open_all(file, &rf_index_runs_schema);
    rf_index_runs runs = {0};
    rf_index_run_record record;

    while (rf_records_next(&rows, &record)) {
        rf_words_take(&runs.names, rf_text_copy(record.name));
        rf_words_take(&runs.summaries, rf_text_copy(record.summary));
    }
    if (!rf_h5_check(file, &(rf_error){0})) {
        rf_index_runs_release(&runs);
    }
    rf_h5_close(file);
    return runs;
}

/* Packs the name and summary of each run that only the old index has. */
static bool pack_old_runs(const char *index, const rf_index_runs *present, rf_buffer *packed,
                          rf_error *error)
{
    rf_index_runs old = read_old_runs(index);
    rf_strings names = pool_of(&present->names);
    rf_strings summaries = pool_of(&present->summaries);
    bool ok = true;

    for (size_t i = 0; ok && i < old.names.count; i++) {
        const char *name = old.names.items[i];
        const char *summary = old.summaries.items[i];
        char *path = rf_path_beside(index, summary);

        if (rf_strings_find(&names, rf_span_trim(rf_span_of(name))) == RF_NONE &&
            rf_strings_find(&summaries, rf_span_trim(rf_span_of(summary))) == RF_NONE) {
            ok = rf_path_exists(path) ||
                 rf_fail(error,
                         "%s: a new one would lack the run %s, whose summary is gone; delete the "
                         "index, or give --force",
                         index, name);
            rf_pack_text(packed, name);
            rf_pack_text(packed, summary);
        }
        free(path);
    }
    rf_strings_release(&names);
    rf_strings_release(&summaries);
    rf_index_runs_release(&old);
    return ok;
}

bool rf_index_runs_list(const rf_context *context, const rf_arguments *arguments,
                        rf_index_runs *runs, rf_error *error)
{
    const char *index = rf_argument(arguments, "output");
    rf_buffer packed = {0};

    add_values(arguments, "name", &runs->names);
    add_values(arguments, "summary", &runs->summaries);
    for (size_t i = 0; i < arguments->operand_count; i++) {
        rf_words_take(&runs->paths, rf_text_copy(arguments->operands[i]));
    }
    bool ok = !rf_comm_is_root(context->comm) || rf_argument(arguments, "force") ||
              !rf_path_exists(index) || pack_old_runs(index, runs, &packed, error);

    rf_comm_broadcast_buffer(context->comm, 0, &packed);
    for (rf_span rest = rf_buffer_span(&packed); rest.length > 0;) {
        rf_words_take(&runs->names, rf_text_copy(rf_unpack_text(&rest)));
        const char *summary = rf_unpack_text(&rest);

        rf_words_take(&runs->summaries, rf_text_copy(summary));
        rf_words_take(&runs->paths, rf_path_beside(index, summary));
    }
    rf_buffer_release(&packed);
    return rf_comm_agree(context->comm, ok, error);
}

void rf_index_runs_release(rf_index_runs *runs)
{
    rf_words_release(&runs->names);
    rf_words_release(&runs->summaries);
    rf_words_release(&runs->paths);
}
