#include "formats/otf2/write_definitions.h"

#include "base/memory.h"
#include "base/sort.h"
#include "formats/common/marks.h"
#include "formats/otf2/paradigms.h"
#include "formats/otf2/write_communicators.h"

enum { MACHINE = 0 }; /* the root of the system tree */
enum { BYTES_PER_MEMBER = 9, BYTES_PER_RECORD = 1024 };

/* What only a location's owner knew. */
typedef struct {
    uint64_t record_count;
    const char *host;
} location_report;

static OTF2_StringRef numbered_string(rf_otf2_definer *self, const char *text, int32_t number)
{
    char *name = rf_text_format("%s %d", text, number);
    OTF2_StringRef id = rf_otf2_definer_string(self, name);

    free(name);
    return id;
}

static void define_clock(rf_otf2_definer *self)
{
    uint64_t start = RF_MIN(self->usage->earliest, self->usage->latest);

    rf_otf2_check(self->archive, OTF2_GlobalDefWriter_WriteClockProperties(
                                     self->out, self->trace->ticks_per_second, start,
                                     self->usage->latest - start + 1, OTF2_UNDEFINED_TIMESTAMP));
}

static void define_paradigms(rf_otf2_definer *self)
{
    bool is_used[UINT8_MAX + 1] = {[OTF2_PARADIGM_MPI] = rf_otf2_definer_uses_mpi(self)};
    OTF2_ParadigmClass class;

    for (size_t i = 0; i < self->trace->regions.count; i++) {
        is_used[rf_otf2_paradigm_of(&self->trace->regions.items[i])] = true;
    }
    for (size_t i = 0; i < self->trace->communicator_count; i++) {
        const rf_communicator *communicator = &self->trace->communicators[i];

        is_used[communicator->paradigm] |=
            communicator->threads && self->usage->uses_communicator[i];
    }
    for (OTF2_Paradigm paradigm = 0; paradigm < UINT8_MAX; paradigm++) {
        if (is_used[paradigm] && rf_otf2_find_paradigm_class(paradigm, &class)) {
            OTF2_StringRef name = rf_otf2_definer_string(self, rf_otf2_paradigm_name(paradigm));

            rf_otf2_check(self->archive,
                          OTF2_GlobalDefWriter_WriteParadigm(self->out, paradigm, name, class));
        }
    }
}

static OTF2_SystemTreeNodeRef node_of(rf_otf2_definer *self, const char *host)
{
    size_t known = self->hosts.count;
    uint32_t id = rf_strings_add(&self->hosts, rf_span_of(host));

    if (id == known) {
        OTF2_StringRef name = rf_otf2_definer_string(self, *host ? host : "unknown");

        rf_otf2_check(self->archive,
                      OTF2_GlobalDefWriter_WriteSystemTreeNode(
                          self->out, id + 1, name, rf_otf2_definer_string(self, "node"), MACHINE));
        rf_otf2_check(self->archive, OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
                                         self->out, id + 1, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY));
    }
    return id + 1;
}

/* The host of each rank, which any of its threads may know. The caller frees the array. */
static const char **find_hosts(const rf_otf2_definer *self, const location_report *reports)
{
    const char **hosts = rf_allocate((size_t)self->usage->world_size, sizeof *hosts);

    for (int64_t rank = 0; rank < self->usage->world_size; rank++) {
        hosts[rank] = "";
    }
    for (size_t i = self->trace->location_count; i-- > 0;) {
        if (*reports[i].host) {
            hosts[self->trace->locations[i].rank] = reports[i].host;
        }
    }
    return hosts;
}

static void define_processes(rf_otf2_definer *self, const char *const *hosts)
{
    OTF2_StringRef machine = rf_otf2_definer_string(self, "machine");
    const char *title = rf_otf2_definer_uses_mpi(self) ? "MPI Rank" : "Process";

    rf_otf2_check(self->archive,
                  OTF2_GlobalDefWriter_WriteSystemTreeNode(self->out, MACHINE, machine, machine,
                                                           OTF2_UNDEFINED_SYSTEM_TREE_NODE));
    rf_otf2_check(self->archive, OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
                                     self->out, MACHINE, OTF2_SYSTEM_TREE_DOMAIN_MACHINE));
    for (int32_t rank = 0; rank < self->usage->world_size; rank++) {
        OTF2_SystemTreeNodeRef node = node_of(self, hosts[rank]);

        rf_otf2_check(self->archive,
                      OTF2_GlobalDefWriter_WriteLocationGroup(
                          self->out, (uint32_t)rank, numbered_string(self, title, rank),
                          OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP));
    }
}

/* A rank's GPU streams form a group of their own. Returns each rank's, which the caller frees. */
static uint32_t *define_accelerators(rf_otf2_definer *self, const char *const *hosts)
{
    uint32_t *groups = rf_allocate_ids((size_t)self->usage->world_size);
    uint32_t next = (uint32_t)self->usage->world_size;

    for (size_t i = 0; i < self->trace->location_count; i++) {
        int32_t rank = self->trace->locations[i].rank;

        if (self->trace->locations[i].kind == RF_LOCATION_GPU && groups[rank] == RF_NONE) {
            OTF2_SystemTreeNodeRef node = node_of(self, hosts[rank]);

            groups[rank] = next++;
            rf_otf2_check(self->archive,
                          OTF2_GlobalDefWriter_WriteLocationGroup(
                              self->out, groups[rank], numbered_string(self, "GPU of rank", rank),
                              OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, node, (uint32_t)rank));
        }
    }
    return groups;
}

static void define_location(rf_otf2_definer *self, const rf_trace_location *location,
                            uint64_t record_count, OTF2_LocationGroupRef group)
{
    static const OTF2_LocationType types[] = {
        [RF_LOCATION_MAIN] = OTF2_LOCATION_TYPE_CPU_THREAD,
        [RF_LOCATION_THREAD] = OTF2_LOCATION_TYPE_CPU_THREAD,
        [RF_LOCATION_GPU] = OTF2_LOCATION_TYPE_ACCELERATOR_STREAM,
        [RF_LOCATION_METRICS] = OTF2_LOCATION_TYPE_METRIC,
    };
    OTF2_StringRef name =
        *location->name ? rf_otf2_definer_string(self, location->name)
        : location->kind == RF_LOCATION_MAIN
            ? rf_otf2_definer_string(self, "Master thread")
            : numbered_string(self, rf_location_kind_title(location->kind), location->thread);

    rf_otf2_check(self->archive,
                  OTF2_GlobalDefWriter_WriteLocation(
                      self->out, rf_otf2_location_id(location->rank, location->thread), name,
                      types[location->kind], record_count, group));
}

/* Returns the first location of each rank, which the caller frees. */
static uint64_t *define_locations(rf_otf2_definer *self, const location_report *reports)
{
    const rf_trace *trace = self->trace;
    const char **hosts = find_hosts(self, reports);
    uint64_t *firsts = rf_allocate((size_t)self->usage->world_size, sizeof *firsts);
    size_t next = 0;

    define_processes(self, hosts);
    uint32_t *accelerators = define_accelerators(self, hosts);

    for (int32_t rank = 0; rank < self->usage->world_size; rank++) {
        bool is_absent = next == trace->location_count || trace->locations[next].rank != rank;

        firsts[rank] = rf_otf2_location_id(rank, is_absent ? 0 : trace->locations[next].thread);
        if (is_absent) {
            define_location(self, &(rf_trace_location){.rank = rank, .name = ""}, 0,
                            (uint32_t)rank);
        }
        for (; next < trace->location_count && trace->locations[next].rank == rank; next++) {
            bool is_stream = trace->locations[next].kind == RF_LOCATION_GPU;

            define_location(self, &trace->locations[next], reports[next].record_count,
                            is_stream ? accelerators[rank] : (uint32_t)rank);
        }
    }
    free(accelerators);
    free(hosts);
    return firsts;
}

static void define_regions(rf_otf2_definer *self)
{
    for (uint32_t id = 0; id < self->trace->regions.count; id++) {
        const rf_region *region = &self->trace->regions.items[id];
        OTF2_StringRef name = rf_otf2_definer_string(self, region->name);
        OTF2_StringRef file =
            *region->file ? rf_otf2_definer_string(self, region->file) : OTF2_UNDEFINED_STRING;

        rf_otf2_check(self->archive,
                      OTF2_GlobalDefWriter_WriteRegion(
                          self->out, id, name, name, RF_OTF2_EMPTY_STRING, rf_otf2_role_of(region),
                          rf_otf2_paradigm_of(region), OTF2_REGION_FLAG_NONE, file,
                          (uint32_t)RF_MAX(region->line, 0), 0));
    }
}

static int compare_groups(const void *context, uint32_t a, uint32_t b)
{
    const rf_region *regions = context;

    return strcmp(regions[a].group, regions[b].group);
}

/* Only those that say more than the paradigm, as TAU's do. */
static void define_region_groups(rf_otf2_definer *self)
{
    const rf_regions *regions = &self->trace->regions;
    uint32_t *order = rf_sort_order(regions->count, compare_groups, regions->items);
    uint64_t *members = rf_allocate(regions->count, sizeof *members);
    size_t count = 0;

    for (size_t i = 0; i < regions->count; i++) {
        const rf_region *region = &regions->items[order[i]];

        members[count++] = order[i];
        if (i + 1 < regions->count && compare_groups(regions->items, order[i], order[i + 1]) == 0) {
            continue;
        }
        if (*region->group &&
            strcmp(region->group, rf_otf2_paradigm_name(rf_otf2_paradigm_of(region))) != 0) {
            rf_otf2_definer_group(self, region->group, OTF2_GROUP_TYPE_REGIONS,
                                  OTF2_PARADIGM_UNKNOWN, members, count);
        }
        count = 0;
    }
    free(members);
    free(order);
}

static void define_counter(rf_otf2_definer *self, uint32_t id)
{
    const rf_metric *counter = &self->trace->counters.items[id];
    bool is_total = counter->kind == RF_METRIC_TOTAL;
    bool is_papi = rf_span_starts_with(rf_span_of(counter->name), "PAPI_");
    OTF2_StringRef name = rf_otf2_definer_string(self, counter->name);

    rf_otf2_check(self->archive,
                  OTF2_GlobalDefWriter_WriteMetricMember(
                      self->out, id, name, RF_OTF2_EMPTY_STRING,
                      is_papi ? OTF2_METRIC_TYPE_PAPI : OTF2_METRIC_TYPE_OTHER,
                      is_total ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT,
                      rf_otf2_value_type(self->usage->counter_types[id]), OTF2_BASE_DECIMAL, 0,
                      rf_otf2_definer_string(self, counter->unit)));
    rf_otf2_check(self->archive, OTF2_GlobalDefWriter_WriteMetricClass(
                                     self->out, id, 1, &id,
                                     is_total ? OTF2_METRIC_SYNCHRONOUS : OTF2_METRIC_ASYNCHRONOUS,
                                     OTF2_RECORDER_KIND_CPU));
}

/* `packed` holds the reports of all locations. */
static void define_all(rf_otf2_definer *self, rf_span packed)
{
    location_report *reports = rf_allocate(self->trace->location_count, sizeof *reports);

    for (size_t i = 0; i < self->trace->location_count; i++) {
        reports[i].record_count = rf_unpack_size(&packed);
        reports[i].host = rf_unpack_text(&packed);
    }
    define_clock(self);
    rf_otf2_definer_string(self, "");
    define_paradigms(self);
    self->world = define_locations(self, reports);
    define_regions(self);
    rf_otf2_write_communicators(self);
    define_region_groups(self);
    for (uint32_t id = 0; id < self->trace->counters.count; id++) {
        define_counter(self, id);
    }
    free(self->world);
    free(reports);
}

static void pack_setting(const rf_trace_location *location, rf_setting setting, rf_buffer *out)
{
    rf_pack_size(out, rf_otf2_location_id(location->rank, location->thread));
    rf_pack_text(out, setting.key);
    rf_pack_text(out, setting.value);
}

/* Open calls are closed and absent ranks get empty files, so only marks can tell of damage. */
static void pack_metadata(const rf_trace *trace, bool has_losses, rf_buffer *out)
{
    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        const rf_trace_location *location = &trace->locations[i];

        for (size_t j = 0; j < location->metadata.count; j++) {
            pack_setting(location, location->metadata.items[j], out);
        }
        if (!location->complete && !*rf_metadata_get(&location->metadata, RF_DAMAGE_MARK)) {
            pack_setting(location, (rf_setting){RF_DAMAGE_MARK, "cut"}, out);
        }
        if (has_losses && !*rf_metadata_get(&location->metadata, RF_SALVAGED_MARK)) {
            pack_setting(location, (rf_setting){RF_SALVAGED_MARK, "yes"}, out);
        }
    }
}

static void define_properties(rf_otf2_definer *self, rf_span packed)
{
    while (packed.length > 0) {
        OTF2_LocationRef location = rf_unpack_size(&packed);
        OTF2_StringRef key = rf_otf2_definer_string(self, rf_unpack_text(&packed));
        OTF2_AttributeValue value = {.stringRef =
                                         rf_otf2_definer_string(self, rf_unpack_text(&packed))};

        rf_otf2_check(self->archive, OTF2_GlobalDefWriter_WriteLocationProperty(
                                         self->out, location, key, OTF2_TYPE_STRING, value));
    }
}

/* Collective. One process's at a time, as all of it would not fit the first. */
static void define_metadata(rf_otf2_definer *self, const rf_inputs *inputs)
{
    const rf_comm *comm = self->archive->comm;
    rf_buffer packed = {0};

    pack_metadata(self->trace, rf_comm_any(comm, rf_inputs_have_losses(inputs)), &packed);
    if (!rf_comm_is_root(comm)) {
        rf_comm_send(comm, 0, rf_buffer_span(&packed));
    }
    for (size_t from = 0; rf_comm_is_root(comm) && from < rf_comm_size(comm); from++) {
        if (from > 0) {
            packed.length = 0;
            rf_comm_receive(comm, from, &packed);
        }
        define_properties(self, rf_buffer_span(&packed));
    }
    rf_buffer_release(&packed);
}

void rf_otf2_write_definitions(rf_otf2_archive *archive, rf_trace *trace,
                               const rf_otf2_usage *usage, const uint64_t *record_counts)
{
    rf_otf2_definer self = {.archive = archive, .trace = trace, .usage = usage};
    rf_buffer reports = {0};

    for (size_t i = trace->own_first; i < trace->own_end; i++) {
        rf_pack_size(&reports, record_counts[i - trace->own_first]);
        rf_pack_text(&reports, trace->locations[i].host);
    }
    rf_comm_gather(archive->comm, &reports);
    if (rf_comm_is_root(archive->comm)) {
        self.out = OTF2_Archive_GetGlobalDefWriter(archive->handle);
        define_all(&self, rf_buffer_span(&reports));
    }
    define_metadata(&self, &rf_trace_innermost(trace)->inputs);
    rf_buffer_release(&reports);
    rf_otf2_definer_release(&self);
}

static uint64_t longest_text(const rf_strings *strings)
{
    uint64_t longest = 0;

    for (size_t i = 0; i < strings->count; i++) {
        longest = RF_MAX(longest, strings->items[i].length);
    }
    return longest;
}

static uint64_t longest_name(const rf_regions *regions)
{
    uint64_t longest = 0;

    for (size_t i = 0; i < regions->count; i++) {
        longest = RF_MAX(longest, strlen(regions->items[i].name));
    }
    return longest;
}

uint64_t rf_otf2_longest_definition(rf_trace *trace, const rf_otf2_usage *usage)
{
    uint64_t members = RF_MAX((uint64_t)usage->world_size, trace->regions.count);

    members = RF_MAX(members, trace->communicator_count + 1);
    members = RF_MAX(members, trace->location_count + (uint64_t)usage->world_size);
    return BYTES_PER_RECORD + BYTES_PER_MEMBER * members + longest_name(&trace->regions) +
           longest_text(&trace->regions.strings) + longest_text(&trace->counters.strings) +
           longest_text(&rf_trace_innermost(trace)->strings);
}
