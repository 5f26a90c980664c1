#include "analysis/select/renaming.h"

#include "analysis/activity/region_class.h"
#include "analysis/messages/mpi_calls.h"
#include "base/memory.h"
#include "model/gpu_regions.h"
#include "model/throttling.h"

#include <regex.h>

enum { MAX_GROUPS = 10, MAX_REASON = 100 };

struct rf_rename_rule {
    const char *text;
    regex_t *expression;
    const char *name; /* in which \1 to \9 stand for the expression's groups */
};

static bool is_reference(const char *at)
{
    return at[0] == '\\' && rf_is_digit(at[1]);
}

static bool check_references(const struct rf_rename_rule *rule, rf_error *error)
{
    for (const char *at = rule->name; *at; at++) {
        if (is_reference(at) && (size_t)(at[1] - '0') > rule->expression->re_nsub) {
            return rf_fail_usage(error,
                                 "--rename cannot be '%s'; \\%c needs that many groups in "
                                 "round brackets before the =",
                                 rule->text, at[1]);
        }
    }
    return true;
}

/* Timers have an = in their names, as in addr=<0x4005d0>, so the last one separates. */
bool rf_renaming_add(rf_renaming *renaming, const char *text, rf_error *error)
{
    const char *equals = strrchr(text, '=');

    if (!equals || equals == text || rf_span_trim(rf_span_of(equals + 1)).length == 0) {
        return rf_fail_usage(
            error, "--rename cannot be '%s'; give REGEX=NAME, as in 'step_[0-9]+=step'", text);
    }
    struct rf_rename_rule rule = {text, rf_allocate(1, sizeof(regex_t)), equals + 1};
    char *source = rf_span_copy(rf_span_between(text, equals));
    int status = regcomp(rule.expression, source, REG_EXTENDED);

    free(source);
    if (status != 0) {
        char reason[MAX_REASON];

        regerror(status, rule.expression, reason, sizeof reason);
        free(rule.expression);
        return rf_fail_usage(error,
                             "--rename cannot be '%s': %s; give a regular expression as for "
                             "grep -E, in which .* stands for any text",
                             text, reason);
    }
    renaming->rules = rf_reallocate(renaming->rules, renaming->count + 1, sizeof rule);
    renaming->rules[renaming->count++] = rule;
    return check_references(&rule, error);
}

void rf_renaming_release(rf_renaming *renaming)
{
    for (size_t i = 0; i < renaming->count; i++) {
        regfree(renaming->rules[i].expression);
        free(renaming->rules[i].expression);
    }
    free(renaming->rules);
    *renaming = (rf_renaming){0};
}

static void expand(const char *name, const char *old, const regmatch_t *groups, rf_buffer *out)
{
    for (const char *at = name; *at; at++) {
        if (!is_reference(at)) {
            rf_buffer_append(out, at, 1);
            continue;
        }
        regmatch_t group = groups[*++at - '0'];

        if (group.rm_so >= 0) {
            rf_buffer_append(out, old + group.rm_so, (size_t)(group.rm_eo - group.rm_so));
        }
    }
}

/* Returns the name that a rule gives, which `names` keeps. NULL if there is none, or it is blank.
 */
static const char *new_name_of(const rf_renaming *renaming, const char *old, rf_strings *names)
{
    regmatch_t groups[MAX_GROUPS];

    for (size_t i = 0; i < renaming->count; i++) {
        if (regexec(renaming->rules[i].expression, old, MAX_GROUPS, groups, 0) == 0) {
            rf_buffer text = {0};

            expand(renaming->rules[i].name, old, groups, &text);
            const char *name = rf_strings_keep_text(names, rf_buffer_text(&text));

            rf_buffer_release(&text);
            return *name ? name : NULL;
        }
    }
    return NULL;
}

uint32_t *rf_renaming_apply(const rf_renaming *renaming, const rf_regions *regions,
                            rf_regions *renamed)
{
    const char **names = rf_allocate(regions->count, sizeof *names);
    uint32_t *ids = rf_allocate_ids(regions->count);
    rf_strings given = {0};

    for (size_t i = 0; i < regions->count; i++) {
        names[i] = new_name_of(renaming, regions->items[i].name, &given);
    }
    for (size_t i = 0; i < regions->count; i++) {
        rf_region region = regions->items[i];

        region.name = names[i] ? names[i] : region.name;
        if (rf_strings_find(&given, rf_span_of(region.name)) != RF_NONE) {
            region.module = "";
        }
        ids[i] = rf_regions_import(renamed, &region);
    }
    uint32_t *sorted_ids = rf_regions_sort(renamed, NULL);

    for (size_t i = 0; i < regions->count; i++) {
        ids[i] = sorted_ids[ids[i]];
    }
    free(sorted_ids);
    free(names);
    rf_strings_release(&given);
    return ids;
}

static bool have_same_class(const rf_region *a, const rf_region *b, bool is_sampled)
{
    rf_region_class of_a = rf_region_class_of(a, is_sampled);
    rf_region_class of_b = rf_region_class_of(b, is_sampled);

    return of_a.activity == of_b.activity && of_a.is_mpi == of_b.is_mpi &&
           of_a.is_openmp == of_b.is_openmp && of_a.is_parallel == of_b.is_parallel &&
           of_a.spans_thread == of_b.spans_thread && of_a.is_system == of_b.is_system;
}

static bool have_same_meaning(rf_region a, rf_region b)
{
    return have_same_class(&a, &b, false) && have_same_class(&a, &b, true) &&
           rf_mpi_calls_role_of(&a) == rf_mpi_calls_role_of(&b) &&
           rf_gpu_regions_hide_waits(&(rf_regions){&a, 1}) ==
               rf_gpu_regions_hide_waits(&(rf_regions){&b, 1});
}

/* A merged region may get the group and role of any of its parts, so its name alone must do too. */
static bool keeps_meaning(rf_region region, const char *name)
{
    rf_region renamed = region;

    renamed.name = name;
    return region.additive && !rf_throttling_stopped(&region) &&
           rf_mpi_calls_role_of(&region) == RF_CALL_NOT_MPI && have_same_meaning(region, renamed) &&
           have_same_meaning(region, (rf_region){name, "", "", ""});
}

bool rf_renaming_keeps_meanings(const rf_renaming *renaming, const rf_regions *regions)
{
    rf_strings given = {0};
    bool keeps = true;

    for (size_t i = 0; keeps && i < regions->count; i++) {
        const char *name = new_name_of(renaming, regions->items[i].name, &given);

        keeps = !*regions->items[i].module && (!name || keeps_meaning(regions->items[i], name));
    }
    rf_strings_release(&given);
    return keeps;
}

void rf_renaming_warn_of_unused(const rf_context *context, const rf_renaming *renaming,
                                const rf_regions *regions)
{
    for (size_t i = 0; i < renaming->count; i++) {
        const struct rf_rename_rule *rule = &renaming->rules[i];
        bool fits = false;

        for (size_t region = 0; !fits && region < regions->count; region++) {
            fits = regexec(rule->expression, regions->items[region].name, 0, NULL, 0) == 0;
        }
        if (!rf_comm_any(context->comm, fits)) {
            rf_warn(context->log, "no region fits --rename '%s'; .* stands for any text",
                    rule->text);
        }
    }
}
