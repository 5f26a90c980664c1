#include "suites.h"

#include "base/text.h"
#include "io/path.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdlib.h>

/* How many more entries can be read before the file system fails; negative for all. */
static int entries_left = -1;

/* Takes the place of the C library's in this program. */
struct dirent *readdir(DIR *dirp)
{
    if (entries_left == 0) {
        errno = EIO;
        return NULL;
    }
    entries_left -= entries_left > 0;
    return (struct dirent *)readdir64(dirp);
}

START_TEST(a_listing_that_breaks_off_is_an_error)
{
    rf_listing listing;
    rf_error error;

    entries_left = 3;
    bool ok = rf_listing_read(&listing, "/", &error);

    entries_left = -1;
    ck_assert(!ok);
    ck_assert_str_eq(error.message, "/: cannot list: Input/output error");
    ck_assert_uint_eq(listing.count, 0);
}
END_TEST

START_TEST(directories_of_any_name_are_made_and_matched)
{
    char *top = rf_path_join(rf_path_temporary_directory(), "rankfold-test-XXXXXX");
    char *deep = rf_path_join(mkdtemp(top), "a*/{b,c}/[d]\\");
    char *pattern = rf_path_escape_wildcards(deep);
    rf_error error;
    glob_t found;

    ck_assert(rf_path_make_directories(deep, &error));
    ck_assert(rf_path_make_directories(deep, &error));
    ck_assert_int_eq(glob(pattern, GLOB_BRACE, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 1);
    ck_assert_str_eq(found.gl_pathv[0], deep);
    ck_assert(rf_path_remove(top, &error));
    globfree(&found);
    free(pattern);
    free(deep);
    free(top);
}
END_TEST

Suite *path_suite(void)
{
    return suite_of("path", (const TTest *[]){a_listing_that_breaks_off_is_an_error,
                                              directories_of_any_name_are_made_and_matched, NULL});
}
