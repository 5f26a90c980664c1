/* What an export says beside its calls: its strings, its start and host, and who its threads are.
 */
#ifndef RF_FORMATS_NSYS_FACTS_H
#define RF_FORMATS_NSYS_FACTS_H

#include "base/strings.h"
#include "formats/nsys/database.h"

/* No time is further from 0, so that sums of two cannot overflow. */
#define RF_NSYS_MAX_TIME (INT64_C(3) << 60)

/* The texts are those of `strings`, which also holds the program's output and must not be kept. */
typedef struct {
    rf_strings strings;
    rf_map by_string_id;
    rf_map thread_names; /* by rf_nsys_facts_thread() */
    rf_map ranks;        /* by pid */
    int32_t launch_rank; /* which the launcher gave the profiler, or -1 */
    int64_t start_time;  /* in nanoseconds since the epoch, or 0 */
    const char *host;
} rf_nsys_facts;

/* These take apart a globalTid or a globalPid. The second keeps both the pid and the tid. */
static inline uint32_t rf_nsys_facts_pid(int64_t global_id)
{
    return (uint64_t)global_id >> 24 & 0xffffff;
}

static inline uint64_t rf_nsys_facts_thread(int64_t global_id)
{
    return rf_map_pair(rf_nsys_facts_pid(global_id), (uint64_t)global_id & 0xffffff);
}

rf_nsys_facts rf_nsys_facts_read(rf_nsys_database *database);
void rf_nsys_facts_release(rf_nsys_facts *facts);

/* Records a thread's name, and the rank if the name tells it. */
void rf_nsys_facts_name_thread(rf_nsys_facts *facts, int64_t global_id, rf_span name);

/* These give an empty text if there is none. */
rf_span rf_nsys_facts_string(const rf_nsys_facts *facts, int64_t id);
rf_span rf_nsys_facts_thread_name(const rf_nsys_facts *facts, uint64_t thread);

#endif
