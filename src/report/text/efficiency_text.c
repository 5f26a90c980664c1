#include "report/text/efficiency_text.h"

#include "analysis/activity/activity.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/units.h"
#include "model/sample_period.h"
#include "model/selection_record.h"

#include <math.h>

/* A smaller share of the time rounds to 0%. */
#define MIN_SHARE 0.005

/* From this share on, time without samples is a notable part of the last factor. */
#define NOTABLE_UNSAMPLED_SHARE 0.05

static bool has_workers(const rf_efficiency *efficiency)
{
    return efficiency->threads > efficiency->ranks;
}

static bool is_often_unsampled(const rf_efficiency *efficiency)
{
    return efficiency->unsampled_mean >= NOTABLE_UNSAMPLED_SHARE * efficiency->runtime;
}

/* The name of the level below MPI, or NULL unless the run has both. */
static const char *second_level(const rf_efficiency *efficiency)
{
    if (isnan(efficiency->mpi_parallel) ||
        (!has_workers(efficiency) && efficiency->omp_parallel > 1 - MIN_SHARE)) {
        return NULL;
    }
    return isnan(efficiency->omp_barrier_mean) ? "threads" : "OpenMP";
}

rf_efficiency_loss rf_efficiency_text_loss(const rf_efficiency *efficiency)
{
    if (is_often_unsampled(efficiency)) {
        return (rf_efficiency_loss){"busiest thread at work", "Busiest thread at work"};
    }
    /* Over all threads, the factor also holds what barriers, locks and idling lose. */
    if (second_level(efficiency)) {
        return (rf_efficiency_loss){"communication and synchronisation",
                                    "Communication and synchronisation"};
    }
    return isnan(efficiency->mpi_parallel)
               ? (rf_efficiency_loss){"synchronisation", "Synchronisation efficiency"}
               : (rf_efficiency_loss){"communication", "Communication efficiency"};
}

static void print_product(double parallel, double balance, const char *loss, double rest,
                          rf_buffer *out)
{
    rf_buffer_print(out, "%.0f%% = load balance %.0f%% x %s %.0f%%", 100 * parallel, 100 * balance,
                    loss, 100 * rest);
}

static bool lacks_only_samples(const rf_summary *summary)
{
    const rf_location_table *locations = &summary->location_table;

    if (!summary->complete ||
        rf_selection_record_lacks(&summary->profile, RF_LACKS_ACTIVITIES | RF_LACKS_WORKERS) ||
        !rf_metrics_have_time(&summary->profile.metrics) ||
        (rf_metrics_find(&summary->profile.metrics, "samples") == RF_NONE &&
         rf_sample_period_of(&summary->profile, 0) == 0)) {
        return false;
    }
    rf_activities activities = rf_activities_of(&summary->profile);
    bool is_parallel =
        activities.has_mpi || (activities.has_openmp &&
                               rf_location_table_thread_count(locations) > locations->rank_count);

    rf_activities_release(&activities);
    return is_parallel;
}

void rf_efficiency_text_factors(const rf_summary *summary, rf_buffer *out)
{
    const rf_efficiency *efficiency = &summary->diagnosis.efficiency;

    if (!efficiency->is_known) {
        if (lacks_only_samples(summary)) {
            rf_buffer_append_text(out, "Too few samples of useful work for an efficiency; "
                                       "sample for longer, or more often.");
        }
        return;
    }
    if (efficiency->threads == 1) {
        rf_buffer_print(
            out, "Useful work is %.0f%% of the one rank's %s, without start-up and shutdown.",
            100 * efficiency->parallel, rf_units_label_seconds(efficiency->runtime).text);
        return;
    }
    rf_buffer_append_text(out, "Parallel efficiency ");
    print_product(efficiency->parallel, efficiency->load_balance,
                  rf_efficiency_text_loss(efficiency).word, efficiency->communication, out);
    rf_buffer_append_text(out, ", over ");
    if (has_workers(efficiency)) {
        size_t all = rf_location_table_thread_count(&summary->location_table);

        rf_buffer_append_text(out, rf_units_label_count((double)efficiency->threads).text);
        if (efficiency->threads < all) {
            rf_buffer_print(out, " of the %s", rf_units_label_count((double)all).text);
        }
        rf_buffer_append_text(out, " threads and ");
    }
    rf_buffer_append_text(out, rf_units_label_seconds(efficiency->runtime).text);
    if (efficiency->samples > 0) {
        rf_buffer_print(out, "; from %s samples of useful work",
                        rf_units_label_count((double)efficiency->samples).text);
    } else if (!isnan(efficiency->mpi_parallel)) {
        rf_buffer_append_text(out, " without MPI_Init and MPI_Finalize");
    }
    rf_buffer_append_text(out, ".");
    for (size_t i = 0; i < summary->diagnosis.finding_count; i++) {
        if (strcmp(summary->diagnosis.findings[i].kind, "polling") == 0) {
            rf_buffer_append_text(
                out, " A loop that polls counts as useful here, outside its MPI calls.");
        }
    }
}

static void print_levels(const rf_efficiency *efficiency, rf_buffer *out)
{
    const char *level = efficiency->is_known ? second_level(efficiency) : NULL;

    /* Time without samples would be charged to MPI, whatever the masters were waiting for. */
    if (!level || is_often_unsampled(efficiency)) {
        return;
    }
    rf_buffer_append_text(out, "By level: MPI ");
    print_product(efficiency->mpi_parallel, efficiency->mpi_load_balance, "communication",
                  efficiency->mpi_communication, out);
    rf_buffer_print(out, "; %s ", level);
    print_product(efficiency->omp_parallel, efficiency->omp_load_balance, "synchronisation",
                  efficiency->omp_communication, out);
    rf_buffer_append_text(out, ".");
}

void rf_efficiency_text_levels(const rf_summary *summary, rf_buffer *out)
{
    const rf_efficiency *efficiency = &summary->diagnosis.efficiency;
    size_t start = out->length;

    print_levels(efficiency, out);
    if (efficiency->is_known && !isnan(efficiency->ideal_runtime) &&
        efficiency->mpi_communication < 1 - MIN_SHARE) {
        rf_buffer_print(out,
                        "%sMPI's communication %.0f%% = serialisation %.0f%% x transfer %.0f%%; on "
                        "an ideal network the run would take %s.",
                        out->length > start ? " " : "", 100 * efficiency->mpi_communication,
                        100 * efficiency->mpi_serialisation, 100 * efficiency->mpi_transfer,
                        rf_units_label_seconds(efficiency->ideal_runtime).text);
    }
}

void rf_efficiency_text_shares(const rf_summary *summary, rf_buffer *out)
{
    static const char *const labels[] = {
        "in MPI", "in OpenMP barriers", "in OpenMP locks", "in the OpenMP runtime",
        "idle",   "without samples",
    };
    const rf_efficiency *efficiency = &summary->diagnosis.efficiency;
    const double seconds[] = {
        fmax(efficiency->mpi_mean, 0),
        fmax(efficiency->omp_barrier_mean, 0),
        fmax(efficiency->omp_lock_mean, 0),
        fmax(efficiency->omp_runtime_mean, 0),
        efficiency->idle_mean,
        fmax(efficiency->unsampled_mean, 0),
    };

    /* Where MPI is the only loss, the factors have said it all. */
    if (!efficiency->is_known ||
        (!has_workers(efficiency) && efficiency->samples == 0 && !second_level(efficiency))) {
        return;
    }
    uint32_t *order = rf_sort_order_descending(seconds, RF_COUNT_OF(seconds));

    rf_buffer_print(out, "The threads' time is %.0f%% useful", 100 * efficiency->parallel);
    for (size_t i = 0; i < RF_COUNT_OF(seconds); i++) {
        double share = seconds[order[i]] / efficiency->runtime;

        if (share > MIN_SHARE) {
            rf_buffer_print(out, ", %.0f%% %s", 100 * share, labels[order[i]]);
        }
    }
    rf_buffer_append_text(out, ".");
    free(order);
}
