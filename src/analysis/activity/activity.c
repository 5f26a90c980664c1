#include "analysis/activity/activity.h"

#include "base/memory.h"
#include "model/main_metric.h"

#include <strings.h>

/* A stack often lacks the frames of the library that yields the processor while it polls. */
static rf_activity activity_of_yielding(const rf_activities *activities)
{
    if (activities->has_mpi) {
        return RF_ACTIVITY_MPI;
    }
    return activities->has_openmp ? RF_ACTIVITY_OMP_RUNTIME : RF_ACTIVITY_IDLE;
}

/*
 * An instrumented function below an MPI call is the program's, such as a reduction's operator. But
 * all that runs in MPI_Init is start-up.
 */
static bool works_for_mpi(rf_region_class caller, rf_region_class own)
{
    return caller.is_mpi &&
           (own.is_frame || own.is_system || own.is_mpi || caller.activity == RF_ACTIVITY_STARTUP);
}

static rf_activity activity_below(rf_region_class caller, rf_region_class own)
{
    if (works_for_mpi(caller, own)) {
        return own.is_mpi && own.activity == RF_ACTIVITY_STARTUP ? own.activity : caller.activity;
    }
    if (caller.activity == RF_ACTIVITY_USEFUL || own.is_mpi) {
        return own.activity;
    }
    /* The program's own code runs below OpenMP's frames. */
    bool is_part_of_caller =
        own.is_kernel || own.is_waiting ||
        (own.is_system && caller.activity == RF_ACTIVITY_STARTUP) ||
        (own.activity == RF_ACTIVITY_OMP_RUNTIME && rf_activity_is_openmp(caller.activity));

    return is_part_of_caller ? caller.activity : own.activity;
}

static rf_region_class class_below(rf_region_class caller, rf_region_class own)
{
    rf_region_class class = own;

    class.activity = (uint8_t)activity_below(caller, own);
    class.is_mpi |= works_for_mpi(caller, own);
    class.is_openmp |= caller.is_openmp;
    class.is_system &= caller.is_system;
    class.spans_thread &= caller.spans_thread;
    return class;
}

/* A run that timed only this call has not measured its communication. */
static bool is_mpi_clock(const rf_region *region)
{
    return strncasecmp(region->name, "MPI_Wtime", strlen("MPI_Wtime")) == 0;
}

rf_activities rf_activities_of(const rf_profile *profile)
{
    const rf_regions *regions = &profile->regions;
    const rf_tree *tree = &profile->tree;
    rf_activities self = {
        .regions = rf_allocate(regions->count, sizeof *self.regions),
        .nodes = rf_allocate(tree->count, sizeof *self.nodes),
        .is_sampled = rf_metrics_find(&profile->metrics, "samples") != RF_NONE ||
                      *rf_metadata_get(&profile->metadata, RF_SAMPLED_EVENT),
    };

    for (size_t i = 0; i < regions->count; i++) {
        self.regions[i] = rf_region_class_of(&regions->items[i], self.is_sampled);
        self.has_mpi |= self.regions[i].is_mpi && !is_mpi_clock(&regions->items[i]);
        self.has_openmp |= self.regions[i].is_openmp;
    }
    for (size_t i = 0; i < regions->count; i++) {
        if (self.regions[i].is_yielding) {
            self.regions[i].activity = (uint8_t)activity_of_yielding(&self);
        }
    }
    for (size_t i = 0; i < tree->count; i++) {
        rf_node node = tree->nodes[i];
        rf_region_class own = self.regions[node.region];

        self.nodes[i] = node.parent == RF_NONE ? own : class_below(self.nodes[node.parent], own);
    }
    return self;
}

bool *rf_activities_mark_later_regions(const rf_activities *activities, const rf_profile *profile)
{
    bool *runs_later = rf_allocate_zeroed(profile->regions.count, sizeof *runs_later);

    for (size_t node = 0; node < profile->tree.count; node++) {
        runs_later[profile->tree.nodes[node].region] |=
            activities->nodes[node].activity != RF_ACTIVITY_STARTUP;
    }
    return runs_later;
}

void rf_activities_release(rf_activities *activities)
{
    free(activities->regions);
    free(activities->nodes);
    *activities = (rf_activities){0};
}
