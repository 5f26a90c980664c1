#include "formats/otf2/write_communicators.h"

#include "base/memory.h"

/* Equal lists share a group, unless `needs_next_id`. */
static OTF2_GroupRef define_members(rf_otf2_definer *self, OTF2_Paradigm paradigm,
                                    const uint64_t *members, size_t count, bool needs_next_id)
{
    rf_buffer key = {0};

    rf_buffer_append(&key, &paradigm, sizeof paradigm);
    rf_buffer_append(&key, members, count * sizeof *members);
    uint32_t list = rf_strings_add(&self->member_lists, rf_buffer_span(&key));
    OTF2_GroupRef group = rf_map_get(&self->groups_by_list, list);

    if (group == RF_NONE || needs_next_id) {
        group =
            rf_otf2_definer_group(self, "", OTF2_GROUP_TYPE_COMM_GROUP, paradigm, members, count);
        rf_map_put(&self->groups_by_list, list, group);
    }
    rf_buffer_release(&key);
    return group;
}

/* `ranks` is NULL for all of them in order. */
static OTF2_GroupRef define_ranks(rf_otf2_definer *self, const int32_t *ranks, size_t count,
                                  bool needs_next_id)
{
    uint64_t *members = rf_allocate(count, sizeof *members);

    for (size_t i = 0; i < count; i++) {
        members[i] = ranks ? (uint64_t)ranks[i] : i;
    }
    OTF2_GroupRef group = define_members(self, OTF2_PARADIGM_MPI, members, count, needs_next_id);

    free(members);
    return group;
}

/* The trace's locations, then the first of each rank, which stand in for those that are absent. */
static void define_paradigm_locations(rf_otf2_definer *self, OTF2_Paradigm paradigm)
{
    const rf_trace *trace = self->trace;
    uint64_t *ids =
        rf_allocate(trace->location_count + (size_t)self->usage->world_size, sizeof *ids);
    size_t count = 0;

    for (; count < trace->location_count; count++) {
        ids[count] =
            rf_otf2_location_id(trace->locations[count].rank, trace->locations[count].thread);
    }
    for (int64_t rank = 0; self->lacks_threads && rank < self->usage->world_size; rank++) {
        ids[count++] = self->world[rank];
    }
    rf_otf2_definer_group(self, "", OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, ids, count);
    self->has_locations[paradigm] = true;
    free(ids);
}

/* A member whose rank was cut keeps its place, as events refer to that. */
static OTF2_GroupRef define_threads(rf_otf2_definer *self, const rf_communicator *team)
{
    uint64_t *members = rf_allocate(team->member_count, sizeof *members);

    if (!self->has_locations[team->paradigm]) {
        define_paradigm_locations(self, team->paradigm);
    }
    for (size_t i = 0; i < team->member_count; i++) {
        uint32_t place = rf_trace_find_location(self->trace, team->members[i], team->threads[i]);

        members[i] = place != RF_NONE
                         ? place
                         : self->trace->location_count + (uint64_t)RF_MAX(team->members[i], 0);
    }
    OTF2_GroupRef group = define_members(self, team->paradigm, members, team->member_count, false);

    free(members);
    return group;
}

static OTF2_GroupRef define_first_group(rf_otf2_definer *self, const rf_communicator *communicator)
{
    if (communicator->threads) {
        return define_threads(self, communicator);
    }
    if (communicator->kind == RF_COMMUNICATOR_SELF) {
        return rf_otf2_definer_group(self, "", OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI, NULL,
                                     0);
    }
    return rf_otf2_spans_world(communicator)
               ? define_ranks(self, NULL, (size_t)self->usage->world_size, false)
               : define_ranks(self, communicator->members, communicator->first_group_size, false);
}

static void define_communicator(rf_otf2_definer *self, OTF2_CommRef id,
                                const rf_communicator *communicator)
{
    OTF2_StringRef name = rf_otf2_definer_string(self, communicator->name);
    OTF2_GroupRef first = define_first_group(self, communicator);

    if (communicator->kind != RF_COMMUNICATOR_INTER) {
        rf_otf2_check(self->archive,
                      OTF2_GlobalDefWriter_WriteComm(self->out, id, name, first,
                                                     OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
        return;
    }
    size_t split = communicator->first_group_size;
    OTF2_GroupRef second = define_ranks(self, communicator->members + split,
                                        communicator->member_count - split, false);

    rf_otf2_check(self->archive,
                  OTF2_GlobalDefWriter_WriteInterComm(self->out, id, name, first, second,
                                                      OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
}

static bool lacks_threads(const rf_otf2_definer *self)
{
    for (size_t i = 0; i < self->trace->communicator_count; i++) {
        const rf_communicator *team = &self->trace->communicators[i];
        size_t count = team->threads && self->usage->uses_communicator[i] ? team->member_count : 0;

        for (size_t j = 0; j < count; j++) {
            if (rf_trace_find_location(self->trace, team->members[j], team->threads[j]) ==
                RF_NONE) {
                return true;
            }
        }
    }
    return false;
}

/* `ids` has what each communicator is written as, and then the unknown one. */
static void define_windows(rf_otf2_definer *self, const OTF2_CommRef *ids)
{
    for (uint32_t i = 0; i < self->trace->window_count; i++) {
        const rf_rma_window *window = &self->trace->windows[i];

        rf_otf2_check(self->archive,
                      OTF2_GlobalDefWriter_WriteRmaWin(
                          self->out, i, rf_otf2_definer_string(self, window->name),
                          ids[RF_MIN(window->communicator, self->trace->communicator_count)],
                          window->has_create_events ? OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS
                                                    : OTF2_RMA_WIN_FLAG_NONE));
    }
}

void rf_otf2_write_communicators(rf_otf2_definer *self)
{
    static const rf_communicator unknown = {.name = "unknown communicator"};
    const rf_trace *trace = self->trace;
    OTF2_CommRef *ids = rf_allocate_ids(trace->communicator_count + 1);
    OTF2_CommRef next = 0;

    if (rf_otf2_definer_uses_mpi(self)) {
        rf_otf2_definer_group(self, "", OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                              self->world, (size_t)self->usage->world_size);
    }
    for (size_t i = 0; i < trace->group_count; i++) {
        define_ranks(self, trace->groups[i].members, trace->groups[i].member_count, true);
    }
    self->lacks_threads = lacks_threads(self);
    for (size_t i = 0; i <= trace->communicator_count; i++) {
        if (self->usage->uses_communicator[i]) {
            ids[i] = next++;
            define_communicator(
                self, ids[i], i < trace->communicator_count ? &trace->communicators[i] : &unknown);
        }
    }
    define_windows(self, ids);
    free(ids);
}
