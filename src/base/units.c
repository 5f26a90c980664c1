#include "base/units.h"

#include "base/memory.h"
#include "base/number.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    const char *name;
    double size;
} unit;

bool rf_units_parse_seconds(rf_span text, double *seconds)
{
    /* Dividing by these, not multiplying by their inverses, keeps "2.5us" nearest to 2.5e-6. */
    static const unit per_second[] = {
        {"ns", 1e9}, {"us", 1e6},       {"\xC2\xB5s", 1e6}, {"ms", 1e3},
        {"s", 1},    {"min", 1 / 60.0}, {"h", 1 / 3600.0},
    };
    double amount;

    text = rf_span_trim(text);
    if (rf_number_parse_real(text, &amount)) {
        *seconds = 0;
        return amount == 0;
    }
    for (size_t i = 0; i < RF_COUNT_OF(per_second); i++) {
        if (rf_span_drop_suffix(&text, per_second[i].name)) {
            if (!rf_number_parse_real(rf_span_trim(text), &amount) || amount < 0) {
                return false;
            }
            *seconds = amount / per_second[i].size;
            return true;
        }
    }
    return false;
}

bool rf_units_parse_percentage(rf_span text, double *percent)
{
    rf_span_drop_suffix(&text, "%");
    return rf_number_parse_real(text, percent) && *percent >= 0;
}

double rf_units_percent(double part, double whole)
{
    return whole != 0 ? 100 * part / whole : NAN;
}

/* Three significant digits, in the first of the descending units that the value reaches. */
static rf_label label_in_units(double value, const unit *units, size_t count)
{
    const unit *chosen = units;
    rf_label label;

    while (chosen + 1 < units + count && fabs(value) < 0.9995 * chosen->size) {
        chosen++;
    }
    double scaled = value / chosen->size;
    int decimals = fabs(scaled) >= 99.95 ? 0 : fabs(scaled) >= 9.995 ? 1 : 2;

    if (fabs(scaled) < 1e15) {
        snprintf(label.text, sizeof label.text, "%.*f %s", decimals, scaled, chosen->name);
    } else {
        snprintf(label.text, sizeof label.text, "%.3g %s", scaled, chosen->name);
    }
    return label;
}

rf_label rf_units_label_seconds(double seconds)
{
    static const unit units[] = {{"s", 1}, {"ms", 1e-3}, {"us", 1e-6}, {"ns", 1e-9}};

    return seconds == 0 ? (rf_label){"0 s"} : label_in_units(seconds, units, RF_COUNT_OF(units));
}

rf_label rf_units_label_bytes(double bytes)
{
    static const unit units[] = {{"TB", 1e12}, {"GB", 1e9}, {"MB", 1e6}, {"kB", 1e3}};
    rf_label label;

    if (fabs(bytes) < 1000) {
        snprintf(label.text, sizeof label.text, "%.0f B", bytes);
        return label;
    }
    return label_in_units(bytes, units, RF_COUNT_OF(units));
}

rf_label rf_units_label_count(double count)
{
    rf_label label;
    char digits[24];

    if (!(fabs(count) < 1e15) || (fabs(count) < 1000 && count != round(count))) {
        snprintf(label.text, sizeof label.text, "%.4g", count);
        return label;
    }
    int length = snprintf(digits, sizeof digits, "%.0f", count);
    char *out = label.text;

    for (int i = 0; i <= length; i++) {
        if (i > 0 && i < length && (length - i) % 3 == 0 && digits[i - 1] != '-') {
            *out++ = ',';
        }
        *out++ = digits[i];
    }
    return label;
}
