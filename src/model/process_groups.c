#include "model/process_groups.h"

#include "base/memory.h"
#include "model/event.h"

#include <ctype.h>

typedef struct {
    const char *word;
    uint8_t value;
} meaning;

/* In both tables a word comes before those that it contains. */
static const meaning operations[] = {
    {"allreduce", 11}, {"reducescatter", 13}, {"allgather", 6}, {"alltoallv", 9}, {"alltoall", 8},
    {"broadcast", 1},  {"barrier", 0},        {"reduce", 12},   {"gather", 2},    {"scatter", 4},
};

static const meaning element_sizes[] = {
    {"complexdouble", 16}, {"complexfloat", 8}, {"complexhalf", 4}, {"bfloat16", 2}, {"float8", 1},
    {"half", 2},           {"double", 8},       {"float", 4},       {"long", 8},     {"short", 2},
    {"int64", 8},          {"int16", 2},        {"int8", 1},        {"int", 4},      {"byte", 1},
    {"char", 1},           {"bool", 1},
};

/* Only the letters and digits before any parameters count, in either case. */
static uint8_t look_up(rf_span name, const meaning *table, size_t count, uint8_t otherwise)
{
    char letters[96];
    size_t length = 0;

    for (size_t i = 0; i < name.length && name.start[i] != '(' && length + 1 < sizeof letters;
         i++) {
        if (isalnum((unsigned char)name.start[i])) {
            letters[length++] = (char)tolower((unsigned char)name.start[i]);
        }
    }
    letters[length] = '\0';
    for (size_t i = 0; i < count; i++) {
        if (strstr(letters, table[i].word)) {
            return table[i].value;
        }
    }
    return otherwise;
}

bool rf_process_groups_is_kernel(rf_span name)
{
    return rf_span_starts_with(name, "nccl") || rf_span_starts_with(name, "rccl") ||
           rf_span_starts_with(name, "msccl") || rf_span_find(name, "ncclKernel") ||
           rf_span_find(name, "ncclDevKernel");
}

uint8_t rf_process_groups_operation(rf_span name)
{
    return look_up(name, operations, RF_COUNT_OF(operations), RF_UNKNOWN_OPERATION);
}

uint64_t rf_process_groups_element_bytes(rf_span type)
{
    return look_up(type, element_sizes, RF_COUNT_OF(element_sizes), 0);
}
