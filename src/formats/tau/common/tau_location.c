#include "formats/tau/common/tau_location.h"

#include "base/limits.h"
#include "base/memory.h"
#include "base/number.h"

bool rf_tau_location(int32_t node, int32_t context, int32_t thread, rf_claim *claim)
{
    int64_t number = (int64_t)context * RF_TAU_THREADS_PER_CONTEXT + thread;

    if (node < 0 || context < 0 || thread < 0 || node >= RF_MAX_RANKS || number > INT32_MAX) {
        return false;
    }
    claim->rank = node;
    claim->thread = (int32_t)number;
    return true;
}

bool rf_tau_location_parse(rf_span text, rf_claim *claim)
{
    int32_t numbers[3];

    for (size_t i = 0; i < RF_COUNT_OF(numbers); i++) {
        rf_span field;

        if (!rf_span_next_field(&text, ".", &field) || !rf_number_parse_index(field, &numbers[i])) {
            return false;
        }
    }
    return !text.start && rf_tau_location(numbers[0], numbers[1], numbers[2], claim);
}

char *rf_tau_location_gpu_name(int32_t thread, const rf_metadata *metadata)
{
    static const struct {
        const char *interface;
        const char *device_key;
        const char *stream_key;
    } keys[] = {
        {"CUDA", "CUDA Device", "CUDA Stream"},
        {"OpenCL", "OpenCL Device", "OpenCL Command Queue"},
        {"ROCm", "ROCM_GPU_ID", "ROCM_QUEUE_ID"},
        {"Level Zero", "L0_GPU_ID", "L0_QUEUE_ID"},
    };

    for (size_t i = 0; thread > 0 && i < RF_COUNT_OF(keys); i++) {
        const char *device = rf_metadata_get(metadata, keys[i].device_key);
        const char *stream = rf_metadata_get(metadata, keys[i].stream_key);

        if (*device) {
            return rf_text_format("%s device %s%s%s", keys[i].interface, device,
                                  *stream ? " stream " : "", stream);
        }
    }
    return NULL;
}
