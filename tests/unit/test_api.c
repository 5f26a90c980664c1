#include "suites.h"

#include "io/path.h"
#include "rankfold/rankfold.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void count_warning(const char *text, void *count)
{
    *(int *)count += strstr(text, "profile.0.0.0") != NULL;
}

/* Makes a directory with a profile that ends early. */
static void write_run(char *directory)
{
    ck_assert_ptr_nonnull(mkdtemp(directory));
    char *path = rf_path_join(directory, "profile.0.0.0");
    FILE *file = fopen(path, "w");

    ck_assert_ptr_nonnull(file);
    fputs("2 templated_functions\n# Name\n\"main\" 1 0 5 5 0 GROUP=\"TAU_USER\"\n", file);
    fclose(file);
    free(path);
}

START_TEST(summarize_reports_as_the_command_does)
{
    char directory[] = "/tmp/rankfold-test-XXXXXX";
    const char *inputs[] = {directory};
    int warnings = 0;
    rankfold_options options = {sizeof options, .on_warning = count_warning,
                                .user_data = &warnings};
    char message[200];
    rf_error error;

    write_run(directory);
    char *output = rf_path_join(directory, "run.h5");

    ck_assert_int_eq(rankfold_summarize(inputs, 1, output, &options, message, sizeof message), 0);
    ck_assert(warnings == 1 && rf_path_exists(output) && *message == '\0');
    ck_assert_int_eq(rankfold_summarize(inputs, 1, output, NULL, message, sizeof message), 1);
    ck_assert_ptr_nonnull(strstr(message, "exists"));
    options.overhead = "much";
    ck_assert_int_eq(rankfold_summarize(inputs, 1, output, &options, NULL, 0), 2);
    ck_assert_int_eq(rankfold_summarize(inputs, 0, output, NULL, NULL, 0), 2);
    ck_assert(rf_path_remove(directory, &error));
    free(output);
}
END_TEST

Suite *api_suite(void)
{
    return suite_of("api", (const TTest *[]){summarize_reports_as_the_command_does, NULL});
}
