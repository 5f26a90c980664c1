#include "analysis/predict/visits.h"

#include "base/memory.h"

enum { TICK_MEMORY = 2 << 20, MEAN_MEMORY = 1 << 20, VISITS_PER_SUM = 1 << 15 };

rf_visits rf_visits_create(const rf_graph *graph)
{
    size_t count = graph->own_end - graph->own_first;
    rf_visits visits = {rf_graph_create_array(graph, sizeof(uint64_t), TICK_MEMORY),
                        rf_allocate_zeroed(count, sizeof(rf_visit_list)), count};

    for (size_t group = 0; group < RF_VISITORS_NONE; group++) {
        visits.means[group] = rf_graph_create_array(graph, sizeof(double), MEAN_MEMORY);
    }
    return visits;
}

void rf_visits_release(rf_visits *visits)
{
    if (visits->lists) {
        rf_paged_release(&visits->ticks);
        rf_paged_release(&visits->means[RF_VISITORS_CALLERS]);
        rf_paged_release(&visits->means[RF_VISITORS_WORKERS]);
        free(visits->lists);
        visits->lists = NULL;
    }
}

bool rf_visits_check(const rf_visits *visits, rf_error *error)
{
    return rf_paged_check(&visits->ticks, error) &&
           rf_paged_check(&visits->means[RF_VISITORS_CALLERS], error) &&
           rf_paged_check(&visits->means[RF_VISITORS_WORKERS], error);
}

void rf_visits_add(rf_visits *visits, size_t own, uint64_t ticks)
{
    rf_visit_list *list = &visits->lists[own];

    if (list->count++ == 0) {
        list->first = visits->ticks.count;
    }
    list->total += ticks;
    *(uint64_t *)rf_paged_append(&visits->ticks) = ticks;
}

static uint64_t ticks_of(rf_visits *self, const rf_visit_list *list, uint64_t visit)
{
    return *(const uint64_t *)rf_paged_get(&self->ticks, list->first + visit);
}

static bool is_member(const rf_visit_list *list, rf_visitors group)
{
    return list->group == group && list->count > 0;
}

/* Collective. */
static void average_visits(rf_visits *self, const rf_comm *comm, rf_visitors group, uint64_t count,
                           uint64_t members)
{
    for (uint64_t first = 0; first < count; first += VISITS_PER_SUM) {
        size_t length = RF_MIN(count - first, VISITS_PER_SUM);
        uint64_t *sums = rf_allocate_zeroed(length, sizeof *sums);

        for (const rf_visit_list *list = self->lists; list < self->lists + self->list_count;
             list++) {
            for (size_t i = 0; is_member(list, group) && i < length; i++) {
                sums[i] += ticks_of(self, list, first + i);
            }
        }
        rf_comm_sum(comm, sums, length);
        for (size_t i = 0; i < length; i++) {
            *(double *)rf_paged_append(&self->means[group]) = (double)sums[i] / (double)members;
        }
        free(sums);
    }
}

void rf_visits_find_means(rf_visits *visits, const rf_comm *comm)
{
    enum { MOST, MINUS_LEAST };
    enum { MEMBERS, TICKS };

    for (rf_visitors group = 0; group < RF_VISITORS_NONE; group++) {
        int64_t counts[] = {0, -INT64_MAX};
        uint64_t sums[] = {0, 0};

        for (size_t i = 0; i < visits->list_count; i++) {
            const rf_visit_list *list = &visits->lists[i];

            if (is_member(list, group)) {
                counts[MOST] = RF_MAX(counts[MOST], (int64_t)list->count);
                counts[MINUS_LEAST] = RF_MAX(counts[MINUS_LEAST], -(int64_t)list->count);
                sums[MEMBERS]++;
                sums[TICKS] += list->total;
            }
        }
        rf_comm_max(comm, counts, RF_COUNT_OF(counts));
        rf_comm_sum(comm, sums, RF_COUNT_OF(sums));
        visits->mean_totals[group] = (double)sums[TICKS] / (double)RF_MAX(sums[MEMBERS], 1);
        if (counts[MOST] == -counts[MINUS_LEAST]) {
            average_visits(visits, comm, group, (uint64_t)counts[MOST], sums[MEMBERS]);
        }
    }
}

double rf_visits_ratio(rf_visits *visits, size_t own, rf_visit_cursor *cursor, uint64_t ticks)
{
    const rf_visit_list *list = &visits->lists[own];
    uint64_t left = ticks;
    double balanced = 0;

    if (list->group == RF_VISITORS_NONE || list->total == 0) {
        return 1;
    }
    rf_paged *means = &visits->means[list->group];

    if (means->count == 0) {
        return visits->mean_totals[list->group] / (double)list->total;
    }
    while (left > cursor->left && cursor->next < list->count) {
        balanced += (double)cursor->left * cursor->ratio;
        left -= cursor->left;
        cursor->left = RF_MAX(ticks_of(visits, list, cursor->next), 1);
        cursor->ratio = *(const double *)rf_paged_get(means, cursor->next++) / (double)cursor->left;
    }
    cursor->left -= RF_MIN(left, cursor->left);
    return (balanced + (double)left * cursor->ratio) / (double)ticks;
}
