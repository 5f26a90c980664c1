/* The user events in which TAU records the size of each message, in profiles and traces alike. */
#ifndef RF_FORMATS_TAU_COMMON_TAU_EVENTS_H
#define RF_FORMATS_TAU_COMMON_TAU_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_about_messages;
    bool is_send;
    int32_t peer; /* -1 if it is for all peers; only TAU_COMM_MATRIX makes one for each */
} rf_tau_size_event;

/* What the user event of that name measures. Its repetitions by call path count as other events. */
rf_tau_size_event rf_tau_size_event_of(const char *name);

/* TAU holds a size in an int, so that one of 2 to 4 GiB is recorded as negative. */
#define RF_TAU_SIZE_OVERFLOW (INT64_C(1) << 32)

#endif
