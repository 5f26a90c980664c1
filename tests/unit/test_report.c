#include "suites.h"

#include "base/memory.h"
#include "report/appearance.h"
#include "report/html/fold.h"
#include "report/markup.h"

#include <stdio.h>

START_TEST(labels_keep_what_tells_functions_apart)
{
    static const char *const cases[][2] = {
        {"MPI_Send()", "MPI_Send()"},
        {"int main(int, char **) C [{main.c} {3,1}-{9,1}]", "int main(int, char **)"},
        {"std::vector<std::pair<int, int> > *ns::Grid<double, 3>::relax(int, char *) const",
         "ns::Grid<…>::relax(…) const"},
        {"std::ostream &operator<<(std::ostream &, const Matrix<double> &)", "operator<<(…)"},
        {"void (anonymous namespace)::run(const Settings &settings)",
         "void (anonymous namespace)::run(…)"},
        {"[SAMPLE] compute_the_long_named_stencil(int, int)",
         "[SAMPLE] compute_the_long_named_stencil(…)"},
        {"a timer with a long name in plain words (outer)",
         "a timer with a long name in plain words (outer)"},
        {"unbalanced_brackets_in_a_long_name<int(char",
         "unbalanced_brackets_in_a_long_name<int(char"},
        {" [{only.c} {1}]", " [{only.c} {1}]"},
        {"", ""},
    };

    for (size_t i = 0; i < RF_COUNT_OF(cases); i++) {
        rf_buffer label = {0};

        rf_appearance_print_label(cases[i][0], &label);
        ck_assert_str_eq(rf_buffer_text(&label), cases[i][1]);
        rf_buffer_release(&label);
    }
}
END_TEST

START_TEST(families_come_from_name_group_or_module)
{
    ck_assert_int_eq(rf_appearance_family_of(&(rf_region){"MPI_Wait()", "", ""}), RF_FAMILY_MPI);
    ck_assert_int_eq(rf_appearance_family_of(&(rf_region){"poll", "/lib/libmpi.so", ""}),
                     RF_FAMILY_MPI);
    ck_assert_int_eq(rf_appearance_family_of(&(rf_region){"read", "", "USER | TAU_IO"}),
                     RF_FAMILY_SYSTEM);
    ck_assert_int_eq(rf_appearance_family_of(&(rf_region){"solve", "app", "COMPILER"}),
                     RF_FAMILY_CODE);
}
END_TEST

START_TEST(markup_has_no_live_character)
{
    rf_buffer out = {0};

    rf_markup_print_text("<a b=\"c\" d='e'>&\xFF \xEF\xBF\xBF", &out);
    ck_assert_str_eq(rf_buffer_text(&out),
                     "&#60;a b=&#34;c&#34; d=&#39;e&#39;&#62;&#38;\xC3\xBF \xEF\xBF\xBD");
    rf_buffer_release(&out);
}
END_TEST

static void check_folding(const rf_tree *tree, const rf_regions *regions, const double *weights,
                          size_t heaviest, size_t max_slots)
{
    rf_page page = rf_page_create("");
    rf_page_names names = rf_names_create(regions);
    rf_folded_tree folded = rf_fold_add_tree(&page, &names, tree, weights, max_slots);

    ck_assert_uint_le(folded.slot_count, max_slots);
    ck_assert(max_slots < 100 || folded.slots[heaviest] < folded.first_fold);
    ck_assert(max_slots < tree->count || folded.first_fold == tree->count);
    for (size_t node = 0; node < tree->count; node++) {
        uint32_t parent = tree->nodes[node].parent;

        ck_assert_uint_lt(folded.slots[node], folded.slot_count);
        if (parent != RF_NONE && folded.slots[parent] >= folded.first_fold) {
            ck_assert_uint_eq(folded.slots[node], folded.slots[parent]);
        }
    }
    free(folded.slots);
    rf_names_release(&names);
    rf_page_release(&page);
}

START_TEST(folding_keeps_the_budget_and_loses_no_node)
{
    enum { NODES = 300 };
    static const size_t budgets[] = {1, 2, 7, 100, 2 * NODES};
    double weights[NODES];
    rf_regions regions = {0};
    rf_tree tree = {0};
    uint64_t seed = 7;

    for (uint32_t node = 0; node < NODES; node++) {
        uint32_t parent = node < 3 ? RF_NONE : (uint32_t)random_below(&seed, node);
        char name[16];

        snprintf(name, sizeof name, "f%u", node);
        rf_tree_child(&tree, parent, rf_regions_add(&regions, rf_span_of(name)));
        weights[node] = random_uniform(&seed);
    }
    weights[NODES - 1] = 2;
    for (size_t i = 0; i < RF_COUNT_OF(budgets); i++) {
        check_folding(&tree, &regions, weights, NODES - 1, budgets[i]);
    }
    rf_tree_release(&tree);
    rf_regions_release(&regions);
}
END_TEST

Suite *report_suite(void)
{
    return suite_of("report", (const TTest *[]){labels_keep_what_tells_functions_apart,
                                                families_come_from_name_group_or_module,
                                                markup_has_no_live_character,
                                                folding_keeps_the_budget_and_loses_no_node, NULL});
}
