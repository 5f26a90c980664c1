/* The one list of formats. */
#include "formats/format.h"

#include "formats/callgrind/callgrind.h"
#include "formats/chrome/chrome.h"
#include "formats/cubex/cubex.h"
#include "formats/folded/folded.h"
#include "formats/gnu_time/gnu_time.h"
#include "formats/hatchet/hatchet.h"
#include "formats/iprof/iprof.h"
#include "formats/likwid/likwid.h"
#include "formats/llvm_stats/llvm_stats.h"
#include "formats/openmdao/openmdao.h"
#include "formats/oprofile/oprofile.h"
#include "formats/otf2/otf2_format.h"
#include "formats/papi/papi.h"
#include "formats/perf/perf.h"
#include "formats/perf_stat/perf_stat.h"
#include "formats/perfetto/perfetto.h"
#include "formats/perun/perun.h"
#include "formats/ppk/ppk.h"
#include "formats/pprof/pprof.h"
#include "formats/slog2/slog2.h"
#include "formats/speedscope/speedscope.h"
#include "formats/summary/summary_format.h"
#include "formats/tau_profile/tau_profile.h"
#include "formats/tau_trace/tau_trace.h"
#include "formats/tau_xml/tau_xml.h"

/* clang-format off */
const rf_format *const rf_formats[] = {
    &rf_format_tau_trace,
    &rf_format_tau_profile,
    &rf_format_tau_xml,
    &rf_format_ppk,
    &rf_format_otf2,
    &rf_format_cubex,
    &rf_format_openmdao,
    &rf_format_summary,
    &rf_format_perf,
    &rf_format_oprofile,
    &rf_format_folded,
    &rf_format_pprof,
    &rf_format_speedscope,
    &rf_format_callgrind,
    &rf_format_hatchet,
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
