/* What TAU's traces and profiles share: the spelling of timers, and the metadata of a rank. */
#ifndef GENERATE_TAU_COMMON_H
#define GENERATE_TAU_COMMON_H

#include "program.h"

struct tau_timer {
    const char *name;
    const char *suffix; /* MPI timers have parentheses and a blank type after the name */
    const char *group;
};

/* The strings are the program's, or static. */
struct tau_timer tau_timer(const struct program *program, uint32_t region);

struct tau_attribute {
    const char *key;
    char value[64];
};

uint32_t tau_attribute_count(void);

/* Most attributes are the same for all ranks; the host, the process and the clocks are not. */
struct tau_attribute tau_attribute(uint32_t index, uint32_t rank, bool tracing);

#endif
