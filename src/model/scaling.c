#include "model/scaling.h"

#include <math.h>
#include <stdlib.h>

double rf_scaling_growth_at(const rf_growth *growth, double size)
{
    return growth->constant +
           growth->coefficient * pow(size, growth->power) * pow(log2(size), growth->log_power);
}

void rf_scaling_release(rf_scaling *scaling)
{
    rf_series_release(&scaling->series);
    free(scaling->steps);
    free(scaling->growths);
    free(scaling->slowest_growths);
    *scaling = (rf_scaling){0};
}
