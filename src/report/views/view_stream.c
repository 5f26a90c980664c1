#include "report/views/view_stream.h"

#include "model/batches.h"
#include "model/table_row.h"
#include "report/row_sorter.h"
#include "report/views/call_paths.h"

enum { PACKET_BYTES = 1 << 20 };

/* The result borrows everything. Only the first batch has the metadata of the whole run. */
static rf_summary with_batch(const rf_summary *summary, const rf_profile *batch, bool is_first)
{
    rf_summary part = *summary;

    part.profile.locations = batch->locations;
    part.profile.location_count = batch->location_count;
    part.profile.first_location = batch->first_location;
    part.profile.messages = batch->messages;
    part.profile.inputs = batch->inputs;
    if (!is_first) {
        part.profile.metadata = (rf_metadata){0};
    }
    return part;
}

static void send_rows(const rf_comm *comm, const rf_table *rows)
{
    size_t count = rf_table_row_count(rows);
    rf_buffer packet = {0};

    for (size_t i = 0; i < count; i++) {
        rf_table_row_pack(rows, i, &packet);
        if (packet.length >= PACKET_BYTES || i + 1 == count) {
            rf_comm_send(comm, 0, rf_buffer_span(&packet));
            packet.length = 0;
        }
    }
    rf_buffer_release(&packet);
}

/* An empty packet ends the rows of a process. */
static void receive_rows(const rf_comm *comm, size_t from, const rf_table *model, rf_row_sink sink)
{
    rf_buffer packet = {0};

    for (rf_comm_receive(comm, from, &packet); packet.length > 0;
         rf_comm_receive(comm, from, &packet)) {
        rf_table rows = rf_table_create(model->name, model->columns, model->column_count);

        rf_table_append_rows(&rows, rf_buffer_span(&packet));
        sink.take(sink.state, &rows);
        rf_table_release(&rows);
        packet.length = 0;
    }
    rf_buffer_release(&packet);
}

void rf_view_stream_walk(const rf_view_request *request, rf_summary_parts part,
                         rf_table (*build)(const rf_view_request *request), rf_row_sink sink)
{
    const rf_comm *comm = request->comm;
    rf_batches batches = {request->summary, part};
    rf_summary summary = with_batch(request->summary, &(rf_profile){0}, true);
    rf_view_request for_batch = *request;

    for_batch.summary = &summary;
    rf_table first = build(&for_batch);

    if (rf_comm_is_root(comm)) {
        sink.take(sink.state, &first);
    }
    for (const rf_profile *batch; (batch = rf_batches_next(&batches));) {
        summary = with_batch(request->summary, batch, false);
        rf_table rows = build(&for_batch);

        if (rf_comm_is_root(comm)) {
            sink.take(sink.state, &rows);
        } else {
            send_rows(comm, &rows);
        }
        rf_table_release(&rows);
    }
    if (!rf_comm_is_root(comm)) {
        rf_comm_send(comm, 0, rf_span_of(""));
    }
    for (size_t from = 1; rf_comm_is_root(comm) && from < rf_comm_size(comm); from++) {
        receive_rows(comm, from, &first, sink);
    }
    rf_table_release(&first);
}

typedef struct {
    const rf_view *view;
    const rf_view_request *request;
    rf_call_paths paths;
    rf_row_sorter *sorter; /* It is NULL on all processes but the first. */
} printer;

static void add_with_paths(printer *self, const rf_table *rows)
{
    rf_table copy = rf_table_create(rows->name, rows->columns, rows->column_count);
    rf_buffer packed = {0};

    rf_table_pack_rows(rows, &packed);
    rf_table_append_rows(&copy, rf_buffer_span(&packed));
    rf_call_paths_spell(&self->paths, &copy);
    rf_row_sorter_add(self->sorter, &copy);
    rf_buffer_release(&packed);
    rf_table_release(&copy);
}

static void take_rows(void *state, const rf_table *rows)
{
    printer *self = state;
    const char *sort = self->request->sort ? self->request->sort : self->view->default_sort;

    if (!self->sorter) {
        self->sorter = rf_row_sorter_create(rows, sort, self->request->top, self->view->summed);
    }
    if (!rf_call_paths_decide_order(&self->paths)) {
        rf_row_sorter_add(self->sorter, rows);
    } else if (rf_call_paths_count(&self->paths, rows)) {
        add_with_paths(self, rows);
    }
}

/* This takes a pass of its own, so that too much is refused before any of it is printed. */
static void count_kept_paths(printer *self)
{
    if (self->paths.can_pass_limit && !rf_call_paths_decide_order(&self->paths)) {
        for (const rf_table *rows; (rows = rf_row_sorter_next(self->sorter));) {
            rf_call_paths_count(&self->paths, rows);
        }
    }
}

static const rf_table *next_rows(void *state)
{
    const printer *self = state;
    rf_table *rows = rf_row_sorter_next(self->sorter);

    if (rows && !rf_call_paths_decide_order(&self->paths)) {
        rf_call_paths_spell(&self->paths, rows);
    }
    if (rows && self->request->is_human_readable && self->view->human_columns) {
        rf_reshape_keep_columns(rows, self->view->human_columns);
    }
    return rows;
}

/* Collective. */
static bool check(const printer *self, rf_error *error)
{
    bool ok = rf_batches_check(self->request->summary, error) &&
              rf_call_paths_check(&self->paths, error) &&
              (!self->sorter || rf_row_sorter_check(self->sorter, error));

    return rf_comm_agree(self->request->comm, ok, error);
}

bool rf_view_stream_print(const rf_view *view, const rf_view_request *request, rf_style style,
                          const char *heading, FILE *out, rf_error *error)
{
    printer self = {view, request};

    if (!rf_view_is_available(view, request, error)) {
        return false;
    }
    self.paths = rf_call_paths_create(view, request);
    rf_view_stream_walk(request, view->parts, view->build, (rf_row_sink){take_rows, &self});
    if (self.sorter) {
        rf_row_sorter_finish(self.sorter);
        count_kept_paths(&self);
    }
    bool ok = check(&self, error);

    if (ok && out) {
        fputs(heading, out);
        rf_render_stream((rf_row_source){next_rows, &self}, style, 0, out);
    }
    ok = ok && check(&self, error);
    if (self.sorter) {
        rf_row_sorter_destroy(self.sorter);
    }
    rf_call_paths_release(&self.paths);
    return ok;
}
