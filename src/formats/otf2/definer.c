#include "formats/otf2/definer.h"

void rf_otf2_definer_release(rf_otf2_definer *self)
{
    rf_strings_release(&self->strings);
    rf_strings_release(&self->hosts);
    rf_strings_release(&self->member_lists);
    rf_map_release(&self->groups_by_list);
}

OTF2_StringRef rf_otf2_definer_string(rf_otf2_definer *self, const char *text)
{
    size_t known = self->strings.count;
    uint32_t id = rf_strings_add(&self->strings, rf_span_of(text));

    if (id == known) {
        rf_otf2_check(self->archive, OTF2_GlobalDefWriter_WriteString(self->out, id, text));
    }
    return id;
}

OTF2_GroupRef rf_otf2_definer_group(rf_otf2_definer *self, const char *name, OTF2_GroupType type,
                                    OTF2_Paradigm paradigm, const uint64_t *members, size_t count)
{
    rf_otf2_check(self->archive,
                  OTF2_GlobalDefWriter_WriteGroup(
                      self->out, self->group_count, rf_otf2_definer_string(self, name), type,
                      paradigm, OTF2_GROUP_FLAG_NONE, (uint32_t)count, members));
    return self->group_count++;
}

bool rf_otf2_definer_uses_mpi(const rf_otf2_definer *self)
{
    const rf_trace *trace = self->trace;

    for (size_t i = 0; i < trace->communicator_count; i++) {
        if (self->usage->uses_communicator[i] && !trace->communicators[i].threads) {
            return true;
        }
    }
    return self->usage->uses_communicator[trace->communicator_count] || trace->group_count > 0;
}
