#include "formats/chrome/chrome.h"

#include "formats/chrome/read.h"
#include "formats/chrome/write.h"

/* An event takes 70 to 90 bytes, and browsers fail from about 0.9 GB. */
enum { MAX_EVENTS = 10000000 };

const rf_format rf_format_chrome = {
    .name = "chrome",
    .description = "Chrome's trace-event JSON, as PyTorch and many others write it: NAME.json",
    .claim_name = rf_chrome_read_claim_name,
    .claim_content = rf_chrome_read_claim_content,
    .open_trace = rf_chrome_read_trace,
    .write_trace = rf_chrome_write_trace,
    .draws_arrows = true,
    .max_events_for_viewer = MAX_EVENTS,
};
