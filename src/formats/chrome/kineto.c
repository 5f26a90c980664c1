#include "formats/chrome/kineto.h"

#include "base/number.h"
#include "model/gpu_regions.h"
#include "model/process_groups.h"

static const struct {
    const char *name;
    const char *old_name; /* until 2022 */
    rf_kineto_use use;
    rf_slice_kind kind;
} categories[] = {
    {"cpu_op", "Operator", RF_KINETO_HOST, RF_SLICE_CALL},
    {RF_GROUP_GPU_RUNTIME, "Runtime", RF_KINETO_HOST, RF_SLICE_LAUNCH},
    {RF_GROUP_GPU_DRIVER, NULL, RF_KINETO_HOST, RF_SLICE_LAUNCH},
    {RF_GROUP_KERNEL, "Kernel", RF_KINETO_GPU, RF_SLICE_KERNEL},
    {RF_GROUP_MEMORY_COPY, "Memcpy", RF_KINETO_GPU, RF_SLICE_MEMORY_COPY},
    {RF_GROUP_MEMORY_SET, "Memset", RF_KINETO_GPU, RF_SLICE_MEMORY_SET},
    {"python_function", NULL, RF_KINETO_PYTHON},
    {"Trace", NULL, RF_KINETO_NO_WORK},
    {"overhead", NULL, RF_KINETO_NO_WORK},
    {"gpu_user_annotation", NULL, RF_KINETO_NO_WORK},
    {"cuda_sync", NULL, RF_KINETO_NO_WORK},
};

rf_kineto_meaning rf_kineto_meaning_of(rf_span category, rf_span name)
{
    rf_kineto_meaning meaning = {RF_KINETO_HOST, RF_SLICE_CALL, name, category};
    rf_span number = name;
    int64_t step;

    for (size_t i = 0; i < RF_COUNT_OF(categories); i++) {
        if (rf_span_is(category, categories[i].name) ||
            (categories[i].old_name && rf_span_is(category, categories[i].old_name))) {
            meaning.use = categories[i].use;
            meaning.kind = categories[i].kind;
            meaning.group = rf_span_of(categories[i].name);
        }
    }
    if (meaning.use == RF_KINETO_HOST && rf_span_skip(&number, "ProfilerStep#") &&
        rf_number_parse_integer(number, &step) && step >= 0) {
        meaning.kind = RF_SLICE_STEP;
        meaning.name = rf_span_of("ProfilerStep*");
        meaning.step = (uint64_t)step;
    }
    /* The host's "nccl:" calls only launch the kernel, whereas Gloo works within its calls. */
    meaning.is_collective =
        meaning.kind == RF_SLICE_KERNEL
            ? rf_process_groups_is_kernel(name)
            : meaning.use == RF_KINETO_HOST && rf_span_starts_with(name, RF_GLOO_PREFIX);
    return meaning;
}

static uint64_t count_of(rf_span text)
{
    int64_t count;

    return rf_number_parse_integer(text, &count) && count > 0 ? (uint64_t)count : 0;
}

void rf_kineto_describe_collective(const rf_chrome_event *event, rf_chrome_groups *groups,
                                   rf_slice *slice)
{
    const rf_span *fields = event->fields;
    bool is_described = fields[RF_CHROME_COLLECTIVE].length > 0;
    uint64_t size = rf_process_groups_element_bytes(
        fields[is_described ? RF_CHROME_ELEMENT_TYPE : RF_CHROME_INPUT_TYPE]);

    slice->is_collective = true;
    slice->operation =
        rf_process_groups_operation(fields[is_described ? RF_CHROME_COLLECTIVE : RF_CHROME_NAME]);
    slice->communicator = rf_chrome_groups_mention(groups, fields[RF_CHROME_GROUP_NAME],
                                                   fields[RF_CHROME_GROUP_RANKS]);
    slice->bytes_sent =
        size * (is_described ? count_of(fields[RF_CHROME_ELEMENTS_IN]) : event->input_elements);
    slice->bytes_received = size * count_of(fields[RF_CHROME_ELEMENTS_OUT]);
}
