#include "analysis/select/conclusions.h"

#include "model/selection_record.h"

static void exchange(rf_diagnosis *a, rf_diagnosis *b)
{
    rf_diagnosis old = *a;

    a->efficiency = b->efficiency;
    a->findings = b->findings;
    a->finding_count = b->finding_count;
    b->efficiency = old.efficiency;
    b->findings = old.findings;
    b->finding_count = old.finding_count;
}

void rf_conclusions_drop_unfounded(rf_summary *summary)
{
    rf_diagnosis unfounded = {0};

    if (rf_selection_record_lacks(&summary->profile, RF_LACKS_ACTIVITIES | RF_LACKS_WORKERS)) {
        exchange(&summary->diagnosis, &unfounded);
        rf_diagnosis_release(&unfounded);
    }
}

rf_conclusions rf_conclusions_take(rf_summary *summary)
{
    rf_conclusions self = {0};

    exchange(&summary->diagnosis, &self.diagnosis);
    for (size_t i = 0; i < self.diagnosis.finding_count; i++) {
        uint32_t *region = &self.diagnosis.findings[i].region;

        if (*region != RF_NONE) {
            *region = rf_regions_import(&self.regions, &summary->profile.regions.items[*region]);
        }
    }
    return self;
}

static uint32_t find_again(const rf_regions *regions, const rf_region *wanted)
{
    for (uint32_t id = 0; id < regions->count; id++) {
        if (strcmp(regions->items[id].name, wanted->name) == 0 &&
            strcmp(regions->items[id].module, wanted->module) == 0) {
            return id;
        }
    }
    return RF_NONE;
}

void rf_conclusions_restore(rf_conclusions *conclusions, rf_summary *summary)
{
    exchange(&summary->diagnosis, &conclusions->diagnosis);
    for (size_t i = 0; i < summary->diagnosis.finding_count; i++) {
        uint32_t *region = &summary->diagnosis.findings[i].region;

        if (*region != RF_NONE) {
            *region = find_again(&summary->profile.regions, &conclusions->regions.items[*region]);
        }
    }
}

void rf_conclusions_release(rf_conclusions *conclusions)
{
    rf_diagnosis_release(&conclusions->diagnosis);
    rf_regions_release(&conclusions->regions);
}
