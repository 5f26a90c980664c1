#include "program.h"

#include <stdlib.h>

#include "random.h"
#include "support.h"

enum { PATHS_PER_FUNCTION = 5, PATHS_PER_EXCHANGE = 16, PHASES = 16 };

static const char *const FIXED_NAMES[REGION_FIRST_FUNCTION] = {
    [REGION_PROCESS] = "simulate",      [REGION_MAIN] = "main",     [REGION_INIT] = "MPI_Init",
    [REGION_FINALIZE] = "MPI_Finalize", [REGION_SEND] = "MPI_Send", [REGION_RECEIVE] = "MPI_Recv",
};

static const char *const VERBS[] = {
    "compute",   "update",  "assemble", "apply",     "interpolate", "restrict", "smooth",
    "integrate", "project", "evaluate", "transform", "accumulate",  "limit",    "refine",
    "factorize", "scatter", "gather",   "normalize", "advance",     "filter",
};

static const char *const NOUNS[] = {
    "face_fluxes", "residual",  "jacobian",   "boundary",    "pressure",
    "velocity",    "particles", "gradients",  "coarse_grid", "source_terms",
    "viscosity",   "stencil",   "ghost_zone", "tracers",     "mass_matrix",
    "potential",   "density",   "stresses",   "radiation",   "species",
};

struct builder {
    struct program *program;
    struct random random;
    uint32_t function_pool; /* how many functions the paths share */
};

static uint32_t add_node(struct builder *builder, uint32_t parent, uint32_t region)
{
    struct program *program = builder->program;
    uint32_t index = program->node_count++;
    struct node *node = &program->nodes[index];
    *node = (struct node){
        .region = region,
        .parent = parent,
        .first_child = NO_NODE,
        .next_sibling = NO_NODE,
        .depth = 1,
        .work_ns = 2000,
    };
    if (parent != NO_NODE) {
        node->depth = program->nodes[parent].depth + 1;
        program->nodes[parent].child_count++;
    }
    if (region >= program->region_count) {
        program->region_count = region + 1;
    }
    return index;
}

/* Siblings take consecutive functions from a place that depends on the parent, so none repeats. */
static uint32_t pick_function(const struct builder *builder, uint32_t parent)
{
    uint32_t position = builder->program->nodes[parent].child_count;
    if (position >= builder->function_pool) {
        return REGION_FIRST_FUNCTION + position;
    }
    struct random place = random_stream(builder->program->options.seed, RANDOM_TREE, parent);
    uint32_t first = random_below(&place, builder->function_pool);
    return REGION_FIRST_FUNCTION + (first + position) % builder->function_pool;
}

static uint32_t add_function(struct builder *builder, uint32_t parent)
{
    uint32_t index = add_node(builder, parent, pick_function(builder, parent));
    /* Costs span orders of magnitude, and the least are below one tick of TAU's clock. */
    uint32_t doublings = random_below(&builder->random, 9);
    uint64_t work_ns = random_near(&builder->random, 400, 30) << doublings;
    builder->program->nodes[index].work_ns = (uint32_t)work_ns;
    return index;
}

static void add_exchange(struct builder *builder, uint32_t parent)
{
    add_node(builder, parent, REGION_SEND);
    add_node(builder, parent, REGION_RECEIVE);
}

/* Any function with room below it for `levels` more, or else main. */
static uint32_t pick_caller(struct builder *builder, uint32_t levels)
{
    const struct program *program = builder->program;
    for (int attempt = 0; attempt < 16; attempt++) {
        uint32_t index = random_below(&builder->random, program->node_count);
        const struct node *node = &program->nodes[index];
        if (node->region >= REGION_FIRST_FUNCTION &&
            node->depth + levels <= program->options.depth) {
            return index;
        }
    }
    return NODE_MAIN;
}

static void grow_tree(struct builder *builder)
{
    struct program *program = builder->program;
    const struct options *options = &program->options;
    bool talks = options->message_percent > 0;

    add_node(builder, NO_NODE, REGION_PROCESS);
    add_node(builder, NODE_PROCESS, REGION_MAIN);
    add_node(builder, NODE_MAIN, REGION_INIT);
    add_node(builder, NODE_MAIN, REGION_FINALIZE);

    /* Chance alone would miss the depth that was asked for, and leave small trees silent. */
    uint32_t tip = add_function(builder, NODE_MAIN);
    if (talks) {
        add_exchange(builder, tip);
    }
    while (program->nodes[tip].depth < options->depth && program->node_count < options->paths) {
        tip = add_function(builder, tip);
    }

    /* Without further phases under main, every path would pass through that first function. */
    for (int phase = 1; phase < PHASES && program->node_count < options->paths; phase++) {
        add_function(builder, NODE_MAIN);
    }

    while (program->node_count < options->paths) {
        if (talks && options->paths - program->node_count >= 3 &&
            random_below(&builder->random, PATHS_PER_EXCHANGE) == 0) {
            add_exchange(builder, add_function(builder, pick_caller(builder, 2)));
        } else {
            add_function(builder, pick_caller(builder, 1));
        }
    }
}

/* Going backwards leaves every list of children in the order of creation. */
static void link_children(struct program *program)
{
    for (uint32_t index = program->node_count - 1; index > NODE_PROCESS; index--) {
        struct node *node = &program->nodes[index];
        node->next_sibling = program->nodes[node->parent].first_child;
        program->nodes[node->parent].first_child = index;
    }
}

static void mark_recursion(struct program *program)
{
    uint32_t *open_calls = allocate(program->region_count, sizeof *open_calls);
    uint32_t top = NO_NODE;
    for (uint32_t index = NODE_PROCESS; index != NO_NODE;
         index = program_next_node(program, index)) {
        struct node *node = &program->nodes[index];
        for (; top != node->parent; top = program->nodes[top].parent) {
            open_calls[program->nodes[top].region]--;
        }
        node->recursive = open_calls[node->region] > 0;
        open_calls[node->region]++;
        top = index;
    }
    free(open_calls);
}

static char *make_region_name(uint32_t region)
{
    if (region < REGION_FIRST_FUNCTION) {
        return format_text("%s", FIXED_NAMES[region]);
    }
    size_t function = region - REGION_FIRST_FUNCTION;
    const char *verb = VERBS[function % COUNT_OF(VERBS)];
    const char *noun = NOUNS[function / COUNT_OF(VERBS) % COUNT_OF(NOUNS)];
    size_t variant = function / (COUNT_OF(VERBS) * COUNT_OF(NOUNS));
    if (variant == 0) {
        return format_text("%s_%s", verb, noun);
    }
    return format_text("%s_%s_%zu", verb, noun, variant);
}

struct program *program_create(const struct options *options)
{
    struct program *program = allocate(1, sizeof *program);
    program->options = *options;
    program->nodes = allocate(options->paths, sizeof *program->nodes);

    struct builder builder = {
        .program = program,
        .random = random_stream(options->seed, RANDOM_TREE, 0),
        .function_pool = options->paths / PATHS_PER_FUNCTION,
    };
    grow_tree(&builder);
    link_children(program);
    mark_recursion(program);

    program->region_names = allocate(program->region_count, sizeof *program->region_names);
    for (uint32_t region = 0; region < program->region_count; region++) {
        program->region_names[region] = make_region_name(region);
    }
    return program;
}

void program_destroy(struct program *program)
{
    for (uint32_t region = 0; region < program->region_count; region++) {
        free(program->region_names[region]);
    }
    free(program->region_names);
    free(program->nodes);
    free(program);
}

uint32_t program_next_node(const struct program *program, uint32_t node)
{
    if (program->nodes[node].first_child != NO_NODE) {
        return program->nodes[node].first_child;
    }
    while (node != NO_NODE && program->nodes[node].next_sibling == NO_NODE) {
        node = program->nodes[node].parent;
    }
    return node == NO_NODE ? NO_NODE : program->nodes[node].next_sibling;
}
