#include "suites.h"

#include "base/terminal.h"
#include "base/text.h"

#include <stdlib.h>

static void assert_leaves(const char *text, const char *wanted)
{
    char *copy = rf_text_copy(text);

    copy[rf_terminal_drop_escapes(copy, strlen(copy))] = '\0';
    ck_assert_str_eq(copy, wanted);
    free(copy);
}

START_TEST(escape_sequences_are_dropped)
{
    assert_leaves("plain [0m", "plain [0m");
    assert_leaves("\033[1;38:5:2mmain\033[0m;f 3", "main;f 3");
    assert_leaves("\033[?25h\033[2K\033(B\033[m\01712", "12");
    assert_leaves("\033]0;title\amain", "main");
    assert_leaves("\033]8;;file:a.c\033\\a.c\033]8;;\033\\", "a.c");
}
END_TEST

START_TEST(a_broken_sequence_ends_with_its_line)
{
    assert_leaves("a\033[3\nb", "a\nb");
    assert_leaves("a\033]0;title\nb", "a\nb");
    assert_leaves("a\033", "a");
}
END_TEST

Suite *terminal_suite(void)
{
    return suite_of("terminal", (const TTest *const[]){escape_sequences_are_dropped,
                                                       a_broken_sequence_ends_with_its_line, NULL});
}
