#include "model/usual_metrics.h"

#include "model/formula_parse.h"

#include <strings.h>

enum {
    IPC,
    FLOPS,
    DP_FLOPS,
    SP_FLOPS,
    L1_MISSES,
    L2_MISSES,
    L3_MISSES,
    CACHE_MISSES,
    BRANCH_MISSES,
    USUAL_COUNT
};

const char *const rf_usual_metrics[USUAL_COUNT + 1] = {
    [IPC] = "IPC",
    [FLOPS] = "FLOP/s",
    [DP_FLOPS] = "DP_FLOP/s",
    [SP_FLOPS] = "SP_FLOP/s",
    [L1_MISSES] = "L1_miss_rate",
    [L2_MISSES] = "L2_miss_rate",
    [L3_MISSES] = "L3_miss_rate",
    [CACHE_MISSES] = "cache_miss_rate",
    [BRANCH_MISSES] = "branch_miss_rate",
};

#define INTEL(kind) "FP_ARITH_INST_RETIRED_" kind
#define INTEL_DOUBLE       \
    INTEL("SCALAR_DOUBLE") \
    "+2*" INTEL("128B_PACKED_DOUBLE") "+4*" INTEL("256B_PACKED_DOUBLE")
#define INTEL_SINGLE \
    INTEL("SCALAR_SINGLE") "+4*" INTEL("128B_PACKED_SINGLE") "+8*" INTEL("256B_PACKED_SINGLE")

/* The first that fits counts. An @ stands for the modifier that perf's events have in common. */
static const struct {
    int metric;
    const char *expression;
} recipes[] = {
    {IPC, "PAPI_TOT_INS/PAPI_TOT_CYC"},
    {IPC, "instructions@/cycles@"},
    {IPC, "instructions@/cpu-cycles@"},
    {IPC, "period:instructions@/period:cycles@"},
    {IPC, "perf::INSTRUCTIONS/perf::CYCLES"},
    {IPC, "INSTR_RETIRED_ANY/CPU_CLK_UNHALTED_CORE"},
    {IPC, "RETIRED_INSTRUCTIONS/CPU_CLOCKS_UNHALTED"},
    {IPC, "INST_RETIRED/CPU_CYCLES"},
    {FLOPS, "PAPI_FP_OPS/time"},
    {FLOPS, "(PAPI_DP_OPS+PAPI_SP_OPS)/time"},
    {DP_FLOPS, "PAPI_DP_OPS/time"},
    {SP_FLOPS, "PAPI_SP_OPS/time"},
    {DP_FLOPS, "(" INTEL_DOUBLE "+8*" INTEL("512B_PACKED_DOUBLE") ")/time"},
    {DP_FLOPS, "(" INTEL_DOUBLE ")/time"},
    {SP_FLOPS, "(" INTEL_SINGLE "+16*" INTEL("512B_PACKED_SINGLE") ")/time"},
    {SP_FLOPS, "(" INTEL_SINGLE ")/time"},
    {FLOPS, "RETIRED_SSE_AVX_FLOPS_ALL/time"},
    {L1_MISSES, "PAPI_L1_DCM/PAPI_L1_DCA"},
    {L1_MISSES, "PAPI_L1_TCM/PAPI_L1_TCA"},
    {L1_MISSES, "PAPI_L1_DCM/PAPI_LST_INS"},
    {L1_MISSES, "L1-dcache-load-misses@/L1-dcache-loads@"},
    {L2_MISSES, "PAPI_L2_TCM/PAPI_L2_TCA"},
    {L2_MISSES, "PAPI_L2_DCM/PAPI_L2_DCA"},
    {L2_MISSES, "L2_RQSTS_MISS/L2_TRANS_ALL_REQUESTS"},
    {L3_MISSES, "PAPI_L3_TCM/PAPI_L3_TCA"},
    {L3_MISSES, "PAPI_L3_DCM/PAPI_L3_DCA"},
    {L3_MISSES, "LLC-load-misses@/LLC-loads@"},
    {L3_MISSES, "MEM_LOAD_RETIRED_L3_MISS/(MEM_LOAD_RETIRED_L3_HIT+MEM_LOAD_RETIRED_L3_MISS)"},
    {CACHE_MISSES, "cache-misses@/cache-references@"},
    {BRANCH_MISSES, "PAPI_BR_MSP/PAPI_BR_CN"},
    {BRANCH_MISSES, "PAPI_BR_MSP/PAPI_BR_INS"},
    {BRANCH_MISSES, "branch-misses@/branches@"},
    {BRANCH_MISSES, "branch-misses@/branch-instructions@"},
    {BRANCH_MISSES, "BR_MISP_RETIRED_ALL_BRANCHES/BR_INST_RETIRED_ALL_BRANCHES"},
};

static char *try_recipe(const rf_profile *profile, const char *recipe, rf_formula *formula)
{
    static const char *const modifiers[] = {"", ":u", ":k"};
    rf_formula_scope scope = {&profile->metrics, &profile->metadata};
    rf_buffer text = {0};
    rf_error unused;

    for (size_t i = 0; i < RF_COUNT_OF(modifiers); i++) {
        text.length = 0;
        for (rf_span rest = rf_span_of(recipe), piece; rf_span_next_field(&rest, "@", &piece);) {
            rf_buffer_append(&text, piece.start, piece.length);
            rf_buffer_append_text(&text, rest.start ? modifiers[i] : "");
        }
        if (rf_formula_parse(rf_buffer_text(&text), scope, formula, &unused)) {
            return rf_buffer_take_text(&text);
        }
    }
    rf_buffer_release(&text);
    return NULL;
}

char *rf_usual_metrics_expression(const rf_profile *profile, const char *name, rf_formula *formula)
{
    char *expression = NULL;

    for (size_t i = 0; i < profile->metrics.count; i++) {
        if (strcasecmp(profile->metrics.items[i].name, name) == 0) {
            return NULL;
        }
    }
    for (size_t i = 0; !expression && i < RF_COUNT_OF(recipes); i++) {
        if (strcmp(rf_usual_metrics[recipes[i].metric], name) == 0) {
            expression = try_recipe(profile, recipes[i].expression, formula);
        }
    }
    return expression;
}

bool rf_usual_metrics_is_listed(const char *name, const char *list)
{
    for (rf_span rest = rf_span_of(list), item; rf_span_next_field(&rest, ",", &item);) {
        item = rf_span_trim(item);
        if (item.length == strlen(name) && strncasecmp(item.start, name, item.length) == 0) {
            return true;
        }
    }
    return false;
}
