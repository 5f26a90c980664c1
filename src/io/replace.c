/*
 * Several files change at one instant by way of a switch: a hidden directory that has the old files
 * in old/, the new ones in new/, and a link `current` to one of these two. Each name is first made
 * a link that leads through `current`. One rename turns the switch, and then the files take the
 * places of their links.
 */
#include "io/replace.h"

#include "io/path.h"
#include "io/tempfile.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SWITCH_PREFIX ".rankfold-switch-"

/* A switch exists for a moment only. */
enum { SECONDS_UNTIL_SWITCH_IS_ABANDONED = 3600 };

static char *prefix_of_old(const char *path)
{
    char *name = rf_text_format("%.200s.rankfold-old-", rf_path_base(path));
    char *prefix = rf_path_beside(path, name);

    free(name);
    return prefix;
}

/* Sets `aside` to the new name of what was at `path`, if anything was. */
static bool step_aside(const char *path, char **aside, rf_error *error)
{
    if (!rf_path_exists(path)) {
        return true;
    }
    char *prefix = prefix_of_old(path);

    *aside = rf_tempfile_create(prefix, rf_path_is_directory(path) ? S_IFDIR | S_IRWXU : S_IRUSR);
    bool ok = (*aside && rename(path, *aside) == 0) || rf_fail_system(error, path, "replace");

    if (ok) {
        rf_tempfile_keep(*aside);
    } else if (*aside) {
        rf_tempfile_remove(*aside);
        free(*aside);
        *aside = NULL;
    }
    free(prefix);
    return ok;
}

static bool replace_in_steps(const rf_replacement *items, size_t count, rf_error *error)
{
    char **aside = rf_allocate_zeroed(count, sizeof *aside);
    size_t placed = 0;
    bool ok = true;

    for (size_t i = count; ok && i-- > 0;) {
        ok = step_aside(items[i].path, &aside[i], error);
    }
    for (; ok && placed < count; placed += ok) {
        ok = rename(items[placed].temporary, items[placed].path) == 0 ||
             rf_fail_system(error, items[placed].path, "write");
    }
    for (size_t i = 0; i < count; i++) {
        if (!ok && i < placed) {
            rf_tempfile_remove(items[i].path);
        }
        if (aside[i] && ok) {
            rf_tempfile_remove(aside[i]);
        } else if (aside[i]) {
            rename(aside[i], items[i].path);
        }
        free(aside[i]);
    }
    free(aside);
    return ok;
}

static char *path_in(const char *directory, const char *side, const char *path)
{
    return rf_text_format("%s/%s/%s", directory, side, rf_path_base(path));
}

static char *link_text(const char *switch_path, const char *path)
{
    return path_in(rf_path_base(switch_path), "current", path);
}

/* Makes `path` a link in one step, whatever it was. */
static bool put_link(const char *switch_path, const char *text, const char *path)
{
    char *link = rf_path_join(switch_path, "link");
    bool ok = symlink(text, link) == 0 && rename(link, path) == 0;

    free(link);
    return ok;
}

static bool turn_switch(const char *switch_path, const char *side)
{
    char *current = rf_path_join(switch_path, "current");
    bool ok = put_link(switch_path, side, current);

    free(current);
    return ok;
}

/* If `path` still leads through the switch, puts there what it leads to. */
static bool settle_name(const char *switch_path, const char *path)
{
    char *expected = link_text(switch_path, path);
    char *file = path_in(switch_path, "current", path);
    char text[PATH_MAX] = "";
    bool ok = readlink(path, text, sizeof text - 1) >= 0 || errno == EINVAL || errno == ENOENT;

    if (strcmp(text, expected) == 0) {
        ok = rename(file, path) == 0 || (errno == ENOENT && unlink(path) == 0);
    }
    free(file);
    free(expected);
    return ok;
}

/* Removes the switch, whichever way it stands, unless a name still depends on it. */
static void settle(const char *switch_path)
{
    char *new_files = rf_path_join(switch_path, "new");
    rf_listing listing;
    rf_error ignored;
    bool ok = rf_listing_read(&listing, new_files, &ignored) || !rf_path_exists(new_files);

    for (size_t i = 0; i < listing.count; i++) {
        char *path = rf_path_beside(switch_path, listing.names[i]);

        ok = settle_name(switch_path, path) && ok;
        free(path);
    }
    if (ok) {
        rf_tempfile_remove(switch_path);
    }
    rf_listing_release(&listing);
    free(new_files);
}

/* An absent file is left out. */
static bool add_to_side(const char *switch_path, const char *side, const char *file,
                        const char *path)
{
    char *place = path_in(switch_path, side, path);
    rf_error ignored;
    bool ok =
        rf_path_make_parents(place, &ignored) && (!rf_path_exists(file) || link(file, place) == 0);

    free(place);
    return ok;
}

/* False, with nothing changed, if the files lie apart or their file system lacks links. */
static bool build_switch(const char *switch_path, const rf_replacement *items, size_t count)
{
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        char *beside = rf_path_beside(switch_path, rf_path_base(items[i].path));

        ok = strcmp(beside, items[i].path) == 0 &&
             add_to_side(switch_path, "old", items[i].path, items[i].path) &&
             add_to_side(switch_path, "new", items[i].temporary, items[i].path);
        free(beside);
    }
    return ok && turn_switch(switch_path, "old");
}

static bool use_switch(const char *switch_path, const rf_replacement *items, size_t count,
                       rf_error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        char *text = link_text(switch_path, items[i].path);

        ok = put_link(switch_path, text, items[i].path) ||
             rf_fail_system(error, items[i].path, "replace");
        free(text);
    }
    return ok && (turn_switch(switch_path, "new") || rf_fail_system(error, items->path, "replace"));
}

static bool replace_files(const rf_replacement *items, size_t count, rf_error *error)
{
    char *prefix = rf_path_beside(items->path, SWITCH_PREFIX);
    char *switch_path = rf_tempfile_create(prefix, S_IFDIR | ACCESSPERMS);
    bool ok = switch_path && build_switch(switch_path, items, count)
                  ? use_switch(switch_path, items, count, error)
                  : replace_in_steps(items, count, error);

    if (switch_path) {
        rf_tempfile_keep(switch_path);
        settle(switch_path);
    }
    free(switch_path);
    free(prefix);
    return ok;
}

/* NFS and Lustre cannot exchange two names. */
static bool replace_directory(const rf_replacement *item, rf_error *error)
{
    return renameat2(AT_FDCWD, item->temporary, AT_FDCWD, item->path, RENAME_EXCHANGE) == 0 ||
           replace_in_steps(item, 1, error);
}

bool rf_replace_all(const rf_replacement *items, size_t count, rf_error *error)
{
    bool has_old = false;

    for (size_t i = 0; i < count; i++) {
        has_old |= rf_path_exists(items[i].path);
    }
    if (count == 1 && !rf_path_is_directory(items->temporary)) {
        return rename(items->temporary, items->path) == 0 ||
               rf_fail_system(error, items->path, "write");
    }
    bool ok = !has_old     ? replace_in_steps(items, count, error)
              : count == 1 ? replace_directory(items, error)
                           : replace_files(items, count, error);

    /* What a killed process had set aside may have been the only copy until now. */
    for (size_t i = 0; ok && i < count; i++) {
        char *prefix = prefix_of_old(items[i].path);

        rf_tempfile_clear_abandoned(prefix);
        free(prefix);
    }
    return ok;
}

void rf_replace_recover(const char *path)
{
    char *prefix = rf_path_beside(path, SWITCH_PREFIX);
    rf_words found = rf_tempfile_find_abandoned(prefix, SECONDS_UNTIL_SWITCH_IS_ABANDONED);

    for (size_t i = 0; i < found.count; i++) {
        settle(found.items[i]);
    }
    rf_words_release(&found);
    free(prefix);
}
