#include "formats/nsys/facts.h"

#include "base/limits.h"
#include "base/memory.h"
#include "formats/common/rank_names.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* An inner launcher comes first, as its processes inherit the variables of an outer one. */
static const char *const rank_variables[] = {
    "RANK=", "OMPI_COMM_WORLD_RANK=", "PMI_RANK=", "PMIX_RANK=", "SLURM_PROCID=",
};

static rf_span text_in(const rf_nsys_facts *facts, const rf_map *map, uint64_t key)
{
    uint32_t id = rf_map_get(map, key);

    return id == RF_NONE ? rf_span_of("") : facts->strings.items[id];
}

rf_span rf_nsys_facts_string(const rf_nsys_facts *facts, int64_t id)
{
    return text_in(facts, &facts->by_string_id, (uint64_t)id);
}

rf_span rf_nsys_facts_thread_name(const rf_nsys_facts *facts, uint64_t thread)
{
    return text_in(facts, &facts->thread_names, thread);
}

void rf_nsys_facts_name_thread(rf_nsys_facts *facts, int64_t global_id, rf_span name)
{
    int32_t rank;

    rf_map_put(&facts->thread_names, rf_nsys_facts_thread(global_id),
               rf_strings_add(&facts->strings, name));
    if (rf_span_skip(&name, "MPI Rank ") && rf_rank_names_parse(name, &rank)) {
        rf_map_put(&facts->ranks, rf_nsys_facts_pid(global_id), (uint32_t)rank);
    }
}

static void read_threads(rf_nsys_database *database, rf_nsys_facts *facts)
{
    rf_nsys_database_select(database, "ThreadNames", COLUMNS("globalTid", "nameId"));
    while (rf_nsys_database_next(database)) {
        rf_nsys_facts_name_thread(
            facts, rf_nsys_database_integer(database, 0),
            rf_nsys_facts_string(facts, rf_nsys_database_integer(database, 1)));
    }
    rf_nsys_database_select(database, "MPI_RANKS", COLUMNS("globalTid", "rank"));
    while (rf_nsys_database_next(database)) {
        int64_t rank = rf_nsys_database_integer(database, 1);

        if (rank >= 0 && rank < RF_MAX_RANKS) {
            rf_map_put(&facts->ranks, rf_nsys_facts_pid(rf_nsys_database_integer(database, 0)),
                       (uint32_t)rank);
        }
    }
}

/* This number is all that is taken from the recorded environment. */
static int32_t read_launch_rank(rf_nsys_database *database)
{
    size_t best = RF_COUNT_OF(rank_variables);
    int32_t result = -1;

    rf_nsys_database_select(database, "META_DATA_CAPTURE", COLUMNS("value"));
    while (rf_nsys_database_next(database)) {
        for (size_t i = 0; i < best; i++) {
            rf_span value = rf_nsys_database_text(database, 0);
            int32_t rank;

            if (!rf_span_skip(&value, rank_variables[i])) {
                continue;
            }
            rf_span_skip(&value, "\"");
            rf_span_drop_suffix(&value, "\"");
            if (rf_rank_names_parse(value, &rank)) {
                result = rank;
                best = i;
            }
        }
    }
    return result;
}

static void read_session(rf_nsys_database *database, rf_nsys_facts *facts)
{
    rf_nsys_database_select(database, "TARGET_INFO_SESSION_START_TIME", COLUMNS("utcEpochNs"));
    if (rf_nsys_database_next(database)) {
        int64_t time = rf_nsys_database_integer(database, 0);

        facts->start_time = time > 0 && time <= RF_NSYS_MAX_TIME ? time : 0;
    }
    rf_nsys_database_select(database, "TARGET_INFO_SYSTEM_ENV", COLUMNS("name", "value"));
    while (rf_nsys_database_next(database)) {
        if (rf_span_is(rf_nsys_database_text(database, 0), "Hostname")) {
            facts->host = rf_strings_keep(&facts->strings, rf_nsys_database_text(database, 1));
        }
    }
}

rf_nsys_facts rf_nsys_facts_read(rf_nsys_database *database)
{
    rf_nsys_facts facts = {.host = ""};

    rf_nsys_database_select(database, "StringIds", COLUMNS("id", "value"));
    while (rf_nsys_database_next(database)) {
        int64_t id = rf_nsys_database_integer(database, 0);

        if (id != RF_NSYS_NULL) {
            rf_map_put(&facts.by_string_id, (uint64_t)id,
                       rf_strings_add(&facts.strings, rf_nsys_database_text(database, 1)));
        }
    }
    read_threads(database, &facts);
    read_session(database, &facts);
    facts.launch_rank = read_launch_rank(database);
    return facts;
}

void rf_nsys_facts_release(rf_nsys_facts *facts)
{
    rf_strings_release(&facts->strings);
    rf_map_release(&facts->by_string_id);
    rf_map_release(&facts->thread_names);
    rf_map_release(&facts->ranks);
}
