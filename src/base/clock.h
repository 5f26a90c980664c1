/* A monotonic clock, for measuring how long something takes. */
#ifndef RF_BASE_CLOCK_H
#define RF_BASE_CLOCK_H

/* Seconds since some fixed moment. It never steps back. */
double rf_clock_seconds(void);

#endif
