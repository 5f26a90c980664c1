#include "model/unfold.h"

#include "base/memory.h"

#include <math.h>

typedef enum { UNSEEN, OPEN, DONE } visit_state;

typedef struct {
    uint32_t first_edge;
    uint32_t next_to_visit;
    visit_state state;
    double weight_in; /* of all edges into it, cycles aside */
    double node_count;
} context;

typedef struct {
    uint32_t next_sibling;
    bool closes_cycle;
    double most_placed;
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

/* A context that is still to be expanded below a node. */
typedef struct {
    uint32_t context;
    uint32_t node;
    double share;
} task;

/* Adds the node for `share` of an edge. Returns its children's task, with share 0 for a leaf. */
static task place(graph *self, uint32_t edge, task above, double least, rf_tree *tree,
                  rf_values *values)
{
    rf_edge *measured = &self->edges[edge];
    uint32_t node = rf_tree_child(tree, above.node, measured->region);
    double *cells = rf_values_add(values, node);
    bool stops = above.share < 1 && above.share * inclusive_of(self, edge, 0) <= least;

    cells[RF_CALLS] = above.share * measured->cells[RF_CALLS];
    cells[RF_CHILD_CALLS] = above.share * measured->cells[RF_CHILD_CALLS];
    for (size_t metric = 0; metric < self->metric_count; metric++) {
        double inclusive = above.share * inclusive_of(self, edge, metric);

        cells[RF_INCLUSIVE(metric)] = inclusive;
        cells[RF_EXCLUSIVE(metric)] =
            stops ? inclusive : above.share * measured->cells[RF_EXCLUSIVE(metric)];
    }
    if (above.share > self->states[edge].most_placed) {
        self->states[edge].most_placed = above.share;
        measured->heaviest_node = node;
    }
    return (task){measured->to, node, stops ? 0 : above.share * portion_of(self, edge)};
}

static void expand(graph *self, rf_tree *tree, rf_values *values)
{
    bool is_large = self->contexts[RF_TOP_CONTEXT].node_count > RF_UNFOLD_MOST_NODES;
    double least = is_large ? RF_UNFOLD_LEAST_SHARE * fabs(self->below[0]) : -INFINITY;
    task *tasks = NULL;
    size_t capacity = 0;
    size_t count = 0;

    RF_RESERVE(tasks, capacity, 1);
    tasks[count++] = (task){RF_TOP_CONTEXT, RF_NONE, 1};
    while (count > 0) {
        task above = tasks[--count];

        for (uint32_t edge = self->contexts[above.context].first_edge; edge != RF_NONE;
             edge = self->states[edge].next_sibling) {
            task next = place(self, edge, above, least, tree, values);

            if (next.share > 0) {
                RF_RESERVE(tasks, capacity, count + 1);
                tasks[count++] = next;
            }
        }
    }
    free(tasks);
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
