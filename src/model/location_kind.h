/* What a location of a trace or a profile is. */
#ifndef RF_MODEL_LOCATION_KIND_H
#define RF_MODEL_LOCATION_KIND_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    RF_LOCATION_MAIN, /* a rank's first thread */
    RF_LOCATION_THREAD,
    RF_LOCATION_GPU,     /* a stream of a device */
    RF_LOCATION_METRICS, /* only a source of readings, which is in no statistic */
    RF_LOCATION_KIND_COUNT
} rf_location_kind;

/* The kind of the CPU thread that has this number within its rank. */
static inline rf_location_kind rf_location_kind_of_thread(int32_t thread)
{
    return thread == 0 ? RF_LOCATION_MAIN : RF_LOCATION_THREAD;
}

static inline bool rf_location_kind_is_cpu(rf_location_kind kind)
{
    return kind == RF_LOCATION_MAIN || kind == RF_LOCATION_THREAD;
}

/* Values of the CPU and of the GPU are shown apart, and are never added to each other. */
typedef enum { RF_DEVICE_CPU, RF_DEVICE_GPU, RF_DEVICE_COUNT } rf_device;

static inline rf_device rf_location_kind_device(rf_location_kind kind)
{
    return kind == RF_LOCATION_GPU ? RF_DEVICE_GPU : RF_DEVICE_CPU;
}

/* "cpu" or "gpu". */
const char *rf_device_name(rf_device device);

/* The word that summaries and views use, such as "gpu". */
const char *rf_location_kind_name(rf_location_kind kind);

/* Returns false, and leaves `kind` alone, if no kind has that name. */
bool rf_location_kind_from_name(const char *name, rf_location_kind *kind);

/* What a location without a name is called before its number, such as "GPU stream". */
const char *rf_location_kind_title(rf_location_kind kind);

#endif
