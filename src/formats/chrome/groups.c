#include "formats/chrome/groups.h"

#include "analysis/unify/unify.h"
#include "base/limits.h"
#include "base/number.h"

struct rf_chrome_groups {
    /* A group is known by its name and its ranks, as a region is by its name and its module. */
    rf_regions known;
    uint32_t *by_mention; /* the known group, or RF_NONE */
    size_t mention_count; /* of the files that have ended */
    size_t capacity;
    rf_strings names; /* that the present file has mentioned */
};

rf_chrome_groups *rf_chrome_groups_create(void)
{
    return rf_allocate_zeroed(1, sizeof(rf_chrome_groups));
}

void rf_chrome_groups_destroy(rf_chrome_groups *groups)
{
    rf_regions_release(&groups->known);
    rf_strings_release(&groups->names);
    free(groups->by_mention);
    free(groups);
}

/* RF_NONE unless the list is whole: PyTorch shortens a long one with dots. */
static uint32_t add_group(rf_chrome_groups *self, rf_span name, rf_span ranks)
{
    rf_buffer list = {0};
    bool is_whole = true;

    for (rf_span field; is_whole && rf_span_next_field(&ranks, ",", &field);) {
        int32_t rank = 0;

        is_whole = rf_number_parse_index(rf_span_trim(field), &rank) && rank < RF_MAX_RANKS;
        rf_buffer_print(&list, "%s%d", list.length > 0 ? "," : "", rank);
    }
    uint32_t id = is_whole && list.length > 0
                      ? rf_regions_add_in_module(&self->known, name, rf_buffer_span(&list))
                      : RF_NONE;

    rf_buffer_release(&list);
    return id;
}

uint32_t rf_chrome_groups_mention(rf_chrome_groups *groups, rf_span name, rf_span ranks)
{
    size_t count = groups->names.count;
    size_t mention = groups->mention_count + rf_strings_add(&groups->names, name);

    if (groups->names.count > count) {
        rf_span_skip(&ranks, "[");
        rf_span_drop_suffix(&ranks, "]");
        RF_RESERVE(groups->by_mention, groups->capacity, mention + 1);
        groups->by_mention[mention] = name.length > 0 ? add_group(groups, name, ranks) : RF_NONE;
    }
    return (uint32_t)mention;
}

/* The ranks of a group that has them all may be left out. It is then kept under this list. */
#define ALL_RANKS "all"

static uint32_t add_listed_group(rf_chrome_groups *self, const rf_chrome_header *header,
                                 rf_span name, rf_span size, rf_span ranks)
{
    int32_t count;

    if (ranks.length == 0 && rf_number_parse_index(size, &count) && count == header->world_size) {
        return rf_regions_add_in_module(&self->known, name, rf_span_of(ALL_RANKS));
    }
    return add_group(self, name, ranks);
}

static void settle(rf_chrome_groups *self, rf_span name, uint32_t group)
{
    uint32_t mention = rf_strings_find(&self->names, name);

    if (mention != RF_NONE && group != RF_NONE) {
        self->by_mention[self->mention_count + mention] = group;
    }
}

void rf_chrome_groups_end_file(rf_chrome_groups *groups, const rf_chrome_header *header)
{
    size_t count = 0;
    uint32_t group = RF_NONE;

    for (rf_span listed = rf_buffer_span(&header->groups); listed.length > 0; count++) {
        rf_span name = rf_unpack_span(&listed);
        rf_span size = rf_unpack_span(&listed);

        group = add_listed_group(groups, header, name, size, rf_unpack_span(&listed));
        settle(groups, name, group);
    }
    /* A rank that is in one group alone has all its collectives there. */
    if (count == 1) {
        settle(groups, rf_span_of(""), group);
    }
    groups->mention_count += groups->names.count;
    rf_strings_release(&groups->names);
    groups->names = (rf_strings){0};
}

static void add_communicator(rf_trace *trace, const rf_region *group)
{
    bool is_world = strcmp(group->module, ALL_RANKS) == 0;
    size_t count = is_world ? trace->communicators[0].member_count : 1;
    rf_span ranks = rf_span_of(group->module);
    rf_span field;

    for (const char *at = group->module; *at; at++) {
        count += *at == ',';
    }
    rf_communicator *added =
        rf_trace_add_communicator(trace, group->name, RF_COMMUNICATOR_INTRA, count);

    for (size_t i = 0; i < count; i++) {
        added->members[i] = (int32_t)i;
        if (!is_world && rf_span_next_field(&ranks, ",", &field)) {
            rf_number_parse_index(field, &added->members[i]);
        }
    }
}

uint32_t *rf_chrome_groups_define(const rf_comm *comm, rf_chrome_groups *groups, rf_trace *trace)
{
    uint32_t *new_ids = rf_unify_regions(comm, &groups->known);
    uint32_t *communicators = rf_allocate_ids(groups->mention_count);

    for (size_t i = 0; i < groups->mention_count; i++) {
        if (groups->by_mention[i] != RF_NONE) {
            communicators[i] = (uint32_t)trace->communicator_count + new_ids[groups->by_mention[i]];
        }
    }
    for (size_t i = 0; i < groups->known.count; i++) {
        add_communicator(trace, &groups->known.items[i]);
    }
    free(new_ids);
    return communicators;
}
