/* Student's t distribution. */
#ifndef RF_ANALYSIS_COMPARE_STUDENT_H
#define RF_ANALYSIS_COMPARE_STUDENT_H

#include <stddef.h>

/* The chance of a value above `t`, with at least 1 degree of freedom. */
double rf_student_tail(double t, size_t freedom);

#endif
