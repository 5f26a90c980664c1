#include "formats/tau/xml/tau_xml.h"

#include "base/number.h"
#include "comm/shared_file.h"
#include "formats/common/output_limits.h"
#include "formats/common/xml_text.h"
#include "formats/tau/profile/export.h"

static void print_metrics(const rf_tau_export *export, rf_buffer *out)
{
    for (size_t i = 0; i < export->profile->metrics.count; i++) {
        rf_buffer_print(out, "<metric id=\"%zu\">", i);
        rf_xml_append_element(out, "name", export->metrics[i]);
        rf_buffer_append_text(out, "<units>unknown</units></metric>\n");
    }
}

static void print_definitions(const rf_tau_export *export, size_t thread_count, rf_buffer *out)
{
    /* The count is rankfold's addition, by which it notices a file that is cut between blocks. */
    rf_buffer_print(out, RF_TAU_XML_BLOCK "\n<definitions thread=\"*\" threads=\"%zu\">\n",
                    thread_count);
    print_metrics(export, out);
    for (size_t i = 0; i < export->timer_count; i++) {
        rf_buffer_print(out, "<event id=\"%zu\">", i);
        rf_xml_append_element(out, "name", export->timers[i].name);
        rf_xml_append_element(out, "group", export->timers[i].groups);
        rf_buffer_append_text(out, "</event>\n");
    }
    for (size_t i = 0; i < export->events.count; i++) {
        rf_buffer_print(out, "<userevent id=\"%zu\">", i);
        rf_xml_append_element(out, "name", export->events.items[i].name);
        rf_buffer_append_text(out, "</userevent>\n");
    }
    rf_buffer_append_text(out, "</definitions>\n</profile_xml>\n");
}

static void print_thread_element(const rf_tau_thread *thread, const char *id,
                                 const rf_metadata *metadata, rf_buffer *out)
{
    rf_buffer_print(out,
                    "<thread id=\"%s\" node=\"%d\" context=\"%d\" thread=\"%d\">\n<metadata>\n", id,
                    thread->node, thread->context, thread->thread);
    for (size_t i = 0; i < metadata->count; i++) {
        rf_tau_print_attribute(out, metadata->items[i]);
        rf_buffer_append_text(out, "\n");
    }
    rf_buffer_append_text(out, "</metadata>\n</thread>\n");
}

static void print_values(const rf_tau_thread *thread, rf_buffer *out)
{
    const rf_values *rows = &thread->rows;

    rf_buffer_append_text(out, "<interval_data metrics=\"");
    for (size_t metric = 0; metric < rows->metric_count; metric++) {
        rf_buffer_print(out, "%zu ", metric);
    }
    rf_buffer_append_text(out, "\">\n");
    for (size_t entry = 0; entry < rows->count; entry++) {
        rf_number_print_real(out, rows->index[entry]);
        rf_tau_print_numbers(out, rf_values_cells(rows, entry), rf_values_width(rows));
        rf_buffer_append_text(out, "\n");
    }
    rf_buffer_append_text(out, "</interval_data>\n<atomic_data>\n");
    for (size_t i = 0; i < thread->event_count; i++) {
        rf_number_print_real(out, thread->events[i].id);
        rf_tau_print_event(out, &thread->events[i]);
        rf_buffer_append_text(out, "\n");
    }
    rf_buffer_append_text(out, "</atomic_data>\n");
}

/* As in TAU's files, the first thread is defined a second time, with what all have in common. */
static void print_thread(const rf_tau_export *export, const rf_tau_thread *thread, bool is_first,
                         rf_buffer *out)
{
    char *id = rf_text_format("%d.%d.%d.0", thread->node, thread->context, thread->thread);

    rf_buffer_append_text(out, RF_TAU_XML_BLOCK "\n");
    print_thread_element(thread, id, &thread->metadata, out);
    rf_buffer_print(out, "<definitions thread=\"%s\">\n", id);
    print_metrics(export, out);
    rf_buffer_print(out, "</definitions>\n<profile thread=\"%s\">\n<name>final</name>\n", id);
    print_values(thread, out);
    rf_buffer_append_text(out, "</profile>\n");
    if (is_first) {
        print_thread_element(thread, id, &export->common, out);
    }
    rf_buffer_append_text(out, "</profile_xml>\n");
    free(id);
}

bool rf_tau_xml_write(const rf_context *context, const rf_summary *summary, const char *path,
                      rf_error *error)
{
    if (!rf_output_limits_check_paths(context->comm, summary, "tau-xml", false, error)) {
        return false;
    }
    const rf_profile *profile = &summary->profile;
    bool is_gzip = rf_span_ends_with(rf_output_final_name(path), ".gz");
    rf_shared_file *file = rf_shared_file_create(
        context->comm, path, is_gzip ? RF_SHARED_FILE_GZIP_TEXT : RF_SHARED_FILE_PLAIN);
    rf_tau_export export;
    rf_tau_thread thread = {0};
    rf_buffer piece = {0};

    rf_tau_export_begin(&export, context->comm, profile);
    print_definitions(&export, summary->location_table.count, &piece);
    rf_shared_file_add_shared(file, &piece);
    for (size_t i = 0; i < profile->location_count; i++) {
        rf_tau_thread_fill(&thread, &export, &profile->locations[i]);
        print_thread(&export, &thread, profile->first_location + i == 0, &piece);
        rf_shared_file_add(file, &piece);
        rf_progress(context->log, (double)(i + 1), (double)profile->location_count);
    }
    rf_buffer_release(&piece);
    rf_tau_thread_release(&thread);
    rf_tau_export_release(&export);
    return rf_shared_file_finish(file, error);
}
