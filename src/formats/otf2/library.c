#include "formats/otf2/library.h"

#include <otf2/otf2.h>
#include <stddef.h>

/* The library has one handler for the whole process. */
static const char *first_complaint;

static OTF2_ErrorCode remember(void *state, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)state;
    (void)file;
    (void)line;
    (void)function;
    (void)format;
    (void)arguments;
    if (!first_complaint && code > OTF2_SUCCESS) {
        first_complaint = OTF2_Error_GetDescription(code);
    }
    return code;
}

void rf_otf2_capture_errors(void)
{
    first_complaint = NULL;
    OTF2_Error_RegisterCallback(remember, NULL);
}

const char *rf_otf2_complaint(void)
{
    return first_complaint ? first_complaint : "";
}
