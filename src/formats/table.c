/* The one list of formats. */
#include "formats/format.h"

#include "formats/caliper/caliper.h"
#include "formats/chrome/chrome.h"
#include "formats/counters/gnu_time/gnu_time.h"
#include "formats/counters/iprof/iprof.h"
#include "formats/counters/likwid/likwid.h"
#include "formats/counters/llvm_stats/llvm_stats.h"
#include "formats/counters/openmdao/openmdao.h"
#include "formats/counters/papi/papi.h"
#include "formats/counters/perf_stat/perf_stat.h"
#include "formats/counters/perun/perun.h"
#include "formats/cubex/cubex.h"
#include "formats/filters/filters.h"
#include "formats/hpctoolkit/hpctoolkit.h"
#include "formats/nsys/nsys.h"
#include "formats/otf2/otf2_format.h"
#include "formats/samples/folded/folded.h"
#include "formats/samples/oprofile/oprofile.h"
#include "formats/samples/perf/perf.h"
#include "formats/summary/summary_format.h"
#include "formats/tau/ppk/ppk.h"
#include "formats/tau/profile/tau_profile.h"
#include "formats/tau/trace/tau_trace.h"
#include "formats/tau/xml/tau_xml.h"
#include "formats/viewers/callgrind/callgrind.h"
#include "formats/viewers/hatchet/hatchet.h"
#include "formats/viewers/perfetto/perfetto.h"
#include "formats/viewers/pprof/pprof.h"
#include "formats/viewers/slog2/slog2.h"
#include "formats/viewers/speedscope/speedscope.h"

/* clang-format off */
const rf_format *const rf_formats[] = {
    &rf_format_tau_trace,
    &rf_format_tau_profile,
    &rf_format_tau_xml,
    &rf_format_ppk,
    &rf_format_otf2,
    &rf_format_cubex,
    &rf_format_hpctoolkit,
    &rf_format_caliper,
    &rf_format_nsys,
    &rf_format_openmdao,
    &rf_format_summary,
    &rf_format_perf,
    &rf_format_oprofile,
    &rf_format_folded,
    &rf_format_pprof,
    &rf_format_speedscope,
    &rf_format_callgrind,
    &rf_format_hatchet,
    &rf_format_tau_select,
    &rf_format_scorep_filter,
    &rf_format_perfetto,
    &rf_format_chrome,
    &rf_format_slog2,
    /* These come last, as they rename a metric that an earlier format gave. */
    &rf_format_iprof,
    &rf_format_perun,
    &rf_format_likwid,
    &rf_format_papi,
    &rf_format_perf_stat,
    &rf_format_gnu_time,
    &rf_format_llvm_stats,
    NULL,
};
/* clang-format on */
