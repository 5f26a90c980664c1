#include "analysis/compare/student.h"

#include <math.h>

/* For whole degrees of freedom, the chance of |T| < t is a finite series in an angle's cosine. */
double rf_student_tail(double t, size_t freedom)
{
    double angle = atan(t / sqrt((double)freedom));
    double cosine = cos(angle);
    double term = freedom % 2 == 0 ? 1 : cosine;
    double sum = 0;

    for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    double within = freedom % 2 == 0 ? sin(angle) * sum : (angle + sin(angle) * sum) * 2 / M_PI;

    return fmax((1 - within) / 2, 0);
}
