/* The kinds of input. A new one is a file, a line here, and a row in main.c. */
#ifndef GENERATE_KINDS_H
#define GENERATE_KINDS_H

#include "program.h"

/* Each writes one run of the program into an empty directory, and exits if it cannot. */
void write_tau_trace(const struct program *program, const char *directory);
void write_tau_profile(const struct program *program, const char *directory);
void write_perf_script(const struct program *program, const char *directory);
void write_kineto(const struct program *program, const char *directory);
void write_otf2_trace(const struct program *program, const char *directory);

#endif
