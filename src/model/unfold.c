#include "model/unfold.h"

#include "base/memory.h"

#include <math.h>

typedef enum { UNSEEN, OPEN, DONE } visit_state;

/* A share of a context that is still to be expanded below a node. */
typedef struct {
    uint32_t context;
    uint32_t node;
    uint32_t entry; /* the node's, in the values */
    double share;
} task;

typedef struct {
    uint32_t first_edge;
    uint32_t next_to_visit;
    visit_state state;
    double weight_in; /* of all edges into it, cycles aside */
    double node_count;
    task pool;      /* of shares that are too small to be expanded alone */
    double largest; /* of those shares */
} context;

typedef struct {
    uint32_t next_sibling;
    bool closes_cycle;
    double max_placed;
} edge_state;

typedef struct {
    rf_edge *edges;
    edge_state *states;
    size_t edge_count;
    context *contexts;
    uint32_t *finished; /* contexts, each after all that it leads to */
    size_t finished_count;
    size_t metric_count;
    double *below; /* by context and metric: all that runs in it */
} graph;

static double weight_of(const rf_edge *edge)
{
    double in_children = edge->cells[RF_INCLUSIVE(0)] - edge->cells[RF_EXCLUSIVE(0)];

    /* The traces of weight decide only where the clock was too coarse to see any time. */
    return fmax(in_children, 0) + 1e-18 * edge->cells[RF_CHILD_CALLS] + 1e-30;
}

/* The part of its target's children that an edge gets. */
static double portion_of(const graph *self, uint32_t edge)
{
    const rf_edge *measured = &self->edges[edge];

    if (self->states[edge].closes_cycle) {
        return 0;
    }
    return weight_of(measured) / self->contexts[measured->to].weight_in;
}

static double inclusive_of(const graph *self, uint32_t edge, size_t metric)
{
    const rf_edge *measured = &self->edges[edge];

    return measured->cells[RF_EXCLUSIVE(metric)] +
           portion_of(self, edge) * self->below[measured->to * self->metric_count + metric];
}

static void link_edges(graph *self, size_t context_count)
{
    for (size_t i = 0; i < context_count; i++) {
        self->contexts[i] = (context){RF_NONE, RF_NONE, UNSEEN, 0, 0};
    }
    for (uint32_t edge = (uint32_t)self->edge_count; edge-- > 0;) {
        context *from = &self->contexts[self->edges[edge].from];

        self->states[edge] = (edge_state){from->first_edge, false, 0};
        self->edges[edge].heaviest_node = RF_NONE;
        from->first_edge = edge;
        from->next_to_visit = edge;
    }
    self->finished_count = 0;
}

/* A depth-first search that marks the edges which close cycles. */
static void search(graph *self, uint32_t start, uint32_t *stack)
{
    size_t depth = 0;

    stack[depth++] = start;
    self->contexts[start].state = OPEN;
    while (depth > 0) {
        context *current = &self->contexts[stack[depth - 1]];
        uint32_t edge = current->next_to_visit;

        if (edge == RF_NONE) {
            current->state = DONE;
            self->finished[self->finished_count++] = stack[--depth];
            continue;
        }
        context *target = &self->contexts[self->edges[edge].to];

        current->next_to_visit = self->states[edge].next_sibling;
        self->states[edge].closes_cycle = target->state == OPEN;
        if (target->state != OPEN) {
            target->weight_in += weight_of(&self->edges[edge]);
        }
        if (target->state == UNSEEN) {
            target->state = OPEN;
            stack[depth++] = self->edges[edge].to;
        }
    }
}

static void order_contexts(graph *self, size_t context_count)
{
    uint32_t *stack = rf_allocate(context_count, sizeof *stack);
    bool has_orphans = false;

    link_edges(self, context_count);
    search(self, RF_TOP_CONTEXT, stack);
    for (size_t edge = 0; edge < self->edge_count; edge++) {
        uint32_t from = self->edges[edge].from;

        if (self->contexts[from].state == UNSEEN) {
            self->edges[edge].from = RF_TOP_CONTEXT;
            has_orphans = true;
        }
    }
    if (has_orphans) {
        link_edges(self, context_count);
        search(self, RF_TOP_CONTEXT, stack);
    }
    free(stack);
}

static void sum_upwards(graph *self)
{
    for (size_t i = 0; i < self->finished_count; i++) {
        context *current = &self->contexts[self->finished[i]];
        double *below = &self->below[self->finished[i] * self->metric_count];

        for (uint32_t edge = current->first_edge; edge != RF_NONE;
             edge = self->states[edge].next_sibling) {
            for (size_t metric = 0; metric < self->metric_count; metric++) {
                below[metric] += inclusive_of(self, edge, metric);
            }
            if (!self->states[edge].closes_cycle) {
                current->node_count += self->contexts[self->edges[edge].to].node_count;
            }
            current->node_count++;
        }
    }
}

typedef struct {
    graph *graph;
    rf_tree *tree;
    rf_values *values;
    double least;      /* a share with no more time than this is pooled */
    uint32_t *parents; /* by entry: the entry above it, or RF_NONE */
    size_t parent_capacity;
    task *tasks;
    size_t task_count;
    size_t task_capacity;
} expansion;

/* Adds the node for a share of an edge, as yet without its children's values. Returns their task.
 */
static task place(expansion *self, uint32_t edge, task above)
{
    rf_edge *measured = &self->graph->edges[edge];
    edge_state *state = &self->graph->states[edge];
    uint32_t node = rf_tree_child(self->tree, above.node, measured->region);
    uint32_t entry = (uint32_t)self->values->count;
    double *cells = rf_values_add(self->values, node);

    RF_RESERVE(self->parents, self->parent_capacity, self->values->count);
    self->parents[entry] = above.entry;
    cells[RF_CALLS] = above.share * measured->cells[RF_CALLS];
    cells[RF_CHILD_CALLS] = above.share * measured->cells[RF_CHILD_CALLS];
    for (size_t metric = 0; metric < self->values->metric_count; metric++) {
        cells[RF_EXCLUSIVE(metric)] = above.share * measured->cells[RF_EXCLUSIVE(metric)];
        cells[RF_INCLUSIVE(metric)] = cells[RF_EXCLUSIVE(metric)];
    }
    if (above.share > state->max_placed) {
        state->max_placed = above.share;
        measured->heaviest_node = node;
    }
    return (task){measured->to, node, entry, above.share * portion_of(self->graph, edge)};
}

static void push(expansion *self, task next)
{
    RF_RESERVE(self->tasks, self->task_capacity, self->task_count + 1);
    self->tasks[self->task_count++] = next;
}

static void push_pool(expansion *self, context *owner)
{
    push(self, owner->pool);
    owner->pool.share = 0;
    owner->largest = 0;
}

static void push_or_pool(expansion *self, task next)
{
    context *target = &self->graph->contexts[next.context];
    double time = fabs(self->graph->below[next.context * self->graph->metric_count]);
    double pooled = target->pool.share + next.share;

    if (!(next.share * time <= self->least)) {
        push(self, next);
        return;
    }
    if (next.share > target->largest) {
        target->largest = next.share;
        target->pool = next;
    }
    target->pool.share = pooled;
    if (pooled * time > self->least) {
        push_pool(self, target);
    }
}

static void run_tasks(expansion *self)
{
    while (self->task_count > 0) {
        task above = self->tasks[--self->task_count];

        for (uint32_t edge = self->graph->contexts[above.context].first_edge; edge != RF_NONE;
             edge = self->graph->states[edge].next_sibling) {
            task next = place(self, edge, above);

            if (next.share > 0) {
                push_or_pool(self, next);
            }
        }
    }
}

/* Each entry from `first` on comes after its parent. */
static void add_to_parents(const expansion *self, size_t first)
{
    for (size_t entry = self->values->count; entry-- > first;) {
        if (self->parents[entry] == RF_NONE) {
            continue;
        }
        double *above = rf_values_cells(self->values, self->parents[entry]);

        for (size_t metric = 0; metric < self->values->metric_count; metric++) {
            above[RF_INCLUSIVE(metric)] +=
                rf_values_cells(self->values, entry)[RF_INCLUSIVE(metric)];
        }
    }
}

/* A context is expanded once for each path to it, or for each pool of `least` time if that is
 * fewer. */
static double estimate_nodes(const graph *whole, const double *paths, double least)
{
    double count = 0;

    for (size_t edge = 0; edge < whole->edge_count; edge++) {
        uint32_t from = whole->edges[edge].from;

        count += fmin(paths[from], fabs(whole->below[from * whole->metric_count]) / least);
    }
    return count;
}

/* The same time passes through every level of a deep graph, so its pools must be larger. */
static double choose_pool_time(const graph *whole)
{
    double total = fabs(whole->below[0]);
    double least = RF_UNFOLD_MIN_SHARE * total;
    size_t context_count = 1;

    for (size_t i = 0; i < whole->finished_count; i++) {
        context_count = RF_MAX(context_count, (size_t)whole->finished[i] + 1);
    }
    double *paths = rf_allocate_zeroed(context_count, sizeof *paths);

    paths[RF_TOP_CONTEXT] = 1;
    for (size_t i = whole->finished_count; i-- > 0;) {
        uint32_t from = whole->finished[i];

        for (uint32_t edge = whole->contexts[from].first_edge; edge != RF_NONE;
             edge = whole->states[edge].next_sibling) {
            paths[whole->edges[edge].to] += whole->states[edge].closes_cycle ? 0 : paths[from];
        }
    }
    while (least > 0 && least < total &&
           estimate_nodes(whole, paths, least) >
               RF_UNFOLD_MAX_POOLED_NODES + (double)whole->edge_count) {
        least *= 2;
    }
    free(paths);
    return least;
}

static void expand(graph *whole, rf_tree *tree, rf_values *values)
{
    bool is_large = whole->contexts[RF_TOP_CONTEXT].node_count > RF_UNFOLD_MAX_NODES;
    expansion self = {whole, tree, values, is_large ? choose_pool_time(whole) : -INFINITY};
    size_t first = values->count;

    push(&self, (task){RF_TOP_CONTEXT, RF_NONE, RF_NONE, 1});
    run_tasks(&self);
    /* Callers go first, as what is left of their pools adds to those of their callees. */
    for (size_t i = whole->finished_count; i-- > 0;) {
        context *next = &whole->contexts[whole->finished[i]];

        if (next->pool.share > 0) {
            push_pool(&self, next);
            run_tasks(&self);
        }
    }
    add_to_parents(&self, first);
    free(self.tasks);
    free(self.parents);
}

void rf_unfold(rf_edge *edges, size_t edge_count, size_t context_count, rf_tree *tree,
               rf_values *values)
{
    graph self = {
        .edges = edges,
        .states = rf_allocate_zeroed(edge_count, sizeof *self.states),
        .edge_count = edge_count,
        .contexts = rf_allocate_zeroed(context_count, sizeof *self.contexts),
        .finished = rf_allocate(context_count, sizeof *self.finished),
        .metric_count = values->metric_count,
        .below = rf_allocate_zeroed(context_count, values->metric_count * sizeof(double)),
    };

    order_contexts(&self, context_count);
    sum_upwards(&self);
    expand(&self, tree, values);
    free(self.states);
    free(self.contexts);
    free(self.finished);
    free(self.below);
}
