#include "formats/nsys/names.h"

#include "base/number.h"
#include "model/gpu_regions.h"
#include "model/process_groups.h"

static const struct {
    rf_slice_kind kind;
    const char *group;
    const char *default_name;
} meanings[] = {
    [RF_NSYS_RANGE] = {RF_SLICE_CALL, "nvtx", "(unnamed)"},
    [RF_NSYS_MPI_CALL] = {RF_SLICE_CALL, "MPI", "(unnamed MPI call)"},
    [RF_NSYS_CUDA_CALL] = {RF_SLICE_LAUNCH, RF_GROUP_GPU_RUNTIME, "(unnamed CUDA call)"},
    [RF_NSYS_KERNEL] = {RF_SLICE_KERNEL, RF_GROUP_KERNEL, "(unnamed kernel)"},
    [RF_NSYS_GRAPH] = {RF_SLICE_KERNEL, RF_GROUP_KERNEL, "CUDA graph"},
    [RF_NSYS_MEMORY_COPY] = {RF_SLICE_MEMORY_COPY, RF_GROUP_MEMORY_COPY, "Memcpy"},
    [RF_NSYS_MEMORY_SET] = {RF_SLICE_MEMORY_SET, RF_GROUP_MEMORY_SET, "Memset"},
};

const char *rf_nsys_names_of_copy(int64_t copy_kind)
{
    /* A is a CUDA array. The last three are migrations of unified memory. */
    static const char *const names[] = {
        "Memcpy",
        "Memcpy HtoD",
        "Memcpy DtoH",
        "Memcpy HtoA",
        "Memcpy AtoH",
        "Memcpy AtoA",
        "Memcpy AtoD",
        "Memcpy DtoA",
        "Memcpy DtoD",
        "Memcpy HtoH",
        "Memcpy PtoP",
        "Memcpy Unified HtoD",
        "Memcpy Unified DtoH",
        "Memcpy Unified DtoD",
    };

    return names[(uint64_t)copy_kind < RF_COUNT_OF(names) ? copy_kind : 0];
}

/* PyTorch numbers each call of an operator in its name, and may list its arguments after that. */
static rf_span without_call_numbers(rf_span name)
{
    static const char *const marks[] = {", op_id = ", ", seq = "};

    for (size_t i = 0; i < RF_COUNT_OF(marks); i++) {
        const char *mark = rf_span_find(name, marks[i]);
        const char *number = mark ? mark + strlen(marks[i]) : rf_span_end(name);

        if (number < rf_span_end(name) && rf_is_digit(*number)) {
            name = rf_span_between(name.start, mark);
        }
    }
    return name;
}

static rf_span without_version(rf_span name)
{
    const char *mark = rf_span_find_last(name, "_v");
    int32_t version;

    return mark && rf_number_parse_index(rf_span_between(mark + 2, rf_span_end(name)), &version)
               ? rf_span_between(name.start, mark)
               : name;
}

rf_slice rf_nsys_names_define(rf_regions *regions, rf_nsys_row_kind kind, rf_span name)
{
    rf_slice slice = {.kind = (uint8_t)meanings[kind].kind};
    const char *group = meanings[kind].group;

    if (kind == RF_NSYS_RANGE) {
        name = without_call_numbers(name);
        rf_span number = name;
        int64_t step;

        if (rf_span_skip(&number, "ProfilerStep#") && rf_number_parse_integer(number, &step) &&
            step >= 0) {
            slice = (rf_slice){.kind = RF_SLICE_STEP, .step = (uint64_t)step};
            name = rf_span_of("ProfilerStep*");
        }
    } else if (kind == RF_NSYS_CUDA_CALL) {
        name = without_version(name);
        if (rf_span_starts_with(name, "cu") && !rf_span_starts_with(name, "cuda")) {
            group = RF_GROUP_GPU_DRIVER;
        }
    } else if (kind == RF_NSYS_KERNEL && rf_process_groups_is_kernel(name)) {
        slice.is_collective = true;
        slice.operation = rf_process_groups_operation(name);
        slice.communicator = RF_NONE;
    }
    slice.id = rf_regions_add(
        regions, rf_span_trim(name).length > 0 ? name : rf_span_of(meanings[kind].default_name));
    rf_regions_set_group(regions, slice.id, rf_span_of(group));
    return slice;
}
