/* The synthetic MPI program that every kind of input describes: one call tree, run by all ranks. */
#ifndef GENERATE_PROGRAM_H
#define GENERATE_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "options.h"

#define NO_NODE UINT32_MAX
#define START_SECONDS UINT64_C(1700000000)
#define HOST_NAME_FORMAT "node%04u"

enum { RANKS_PER_HOST = 8 };

/* Regions from REGION_FIRST_FUNCTION on are the program's own functions. */
enum {
    REGION_PROCESS, /* the whole life of a rank, which each format spells in its own way */
    REGION_MAIN,
    REGION_INIT,
    REGION_FINALIZE,
    REGION_SEND,
    REGION_RECEIVE,
    REGION_FIRST_FUNCTION
};

/* Nodes that every tree has. */
enum { NODE_PROCESS, NODE_MAIN, NODE_INIT, NODE_FINALIZE, NODE_FIRST_FUNCTION };

/* A call path. Its parent has a lower number, and its siblings have other regions.
 * A node for MPI_Send is always followed by its sibling for MPI_Recv. */
struct node {
    uint32_t region;
    uint32_t parent;
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t child_count;
    uint32_t depth;   /* 1 for the process */
    uint32_t work_ns; /* typical time spent here between two events */
    bool recursive;   /* an ancestor has the same region */
};

struct program {
    struct options options;
    struct node *nodes;
    uint32_t node_count;
    char **region_names;
    uint32_t region_count;
};

/* A tree of exactly options->paths nodes. */
struct program *program_create(const struct options *options);
void program_destroy(struct program *program);

/* The node after this one in pre-order, or NO_NODE. */
uint32_t program_next_node(const struct program *program, uint32_t node);

static inline bool region_is_mpi(uint32_t region)
{
    return region >= REGION_INIT && region <= REGION_RECEIVE;
}

#endif
