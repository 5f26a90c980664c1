#include "io/permissions.h"

#include "base/words.h"
#include "io/path.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

/* With an access list, the group's bits are only a mask. False if the list cannot be copied. */
static bool copy_access_list(const char *model, const char *path)
{
    char *list = rf_allocate(XATTR_SIZE_MAX, 1);
    ssize_t bytes = getxattr(model, ACCESS_LIST, list, XATTR_SIZE_MAX);
    bool ok = bytes <= 0 || setxattr(path, ACCESS_LIST, list, (size_t)bytes, 0) == 0;

    if (bytes <= 0) {
        removexattr(path, ACCESS_LIST);
    }
    free(list);
    return ok;
}

static void copy_one(const char *model, const struct stat *old, const char *path)
{
    mode_t mode = old->st_mode & (S_ISDIR(old->st_mode) ? ALLPERMS : ACCESSPERMS);
    bool has_group =
        chown(path, old->st_uid, old->st_gid) == 0 || chown(path, (uid_t)-1, old->st_gid) == 0;

    /* What was granted to one group must not pass to another, which gets what all others had. */
    if (!has_group || !copy_access_list(model, path)) {
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    }
    chmod(path, mode);
}

/* The permissions that all entries of the directory have. */
static mode_t common_mode(const char *directory)
{
    mode_t common = ACCESSPERMS;
    rf_listing listing;
    rf_error ignored;
    struct stat status;

    rf_listing_read(&listing, directory, &ignored);
    for (size_t i = 0; i < listing.count; i++) {
        char *path = rf_path_join(directory, listing.names[i]);

        common &= stat(path, &status) == 0 ? status.st_mode : ACCESSPERMS;
        free(path);
    }
    rf_listing_release(&listing);
    return common;
}

/* Adds each subdirectory that both have to `pending`: the old path, then the new. */
static void copy_entries(const char *model, const char *directory, rf_words *pending)
{
    mode_t common = common_mode(model);
    rf_listing listing;
    rf_error ignored;

    rf_listing_read(&listing, directory, &ignored);
    for (size_t i = 0; i < listing.count; i++) {
        char *namesake = rf_path_join(model, listing.names[i]);
        char *path = rf_path_join(directory, listing.names[i]);
        struct stat old;
        struct stat new = {0};

        stat(path, &new);
        if (stat(namesake, &old) != 0 || S_ISDIR(old.st_mode) != S_ISDIR(new.st_mode)) {
            /* Whoever may read a directory may also enter it. */
            chmod(path, new.st_mode &(common | (common & 0444) >> 2 | S_IRWXU | S_ISGID));
        } else if (S_ISDIR(new.st_mode)) {
            rf_words_add_all(pending, (const char *const[]){namesake, path, NULL});
        } else {
            copy_one(namesake, &old, path);
        }
        free(namesake);
        free(path);
    }
    rf_listing_release(&listing);
}

void rf_permissions_copy(const char *model, const char *path)
{
    rf_words pending = {0};
    struct stat old;

    rf_words_add_all(&pending, (const char *const[]){model, path, NULL});
    for (size_t i = 0; i < pending.count; i += 2) {
        if (rf_path_is_directory(pending.items[i])) {
            copy_entries(pending.items[i], pending.items[i + 1], &pending);
        }
    }
    /* The top comes last, as it shields the rest until then. */
    for (size_t i = pending.count; i > 0; i -= 2) {
        if (stat(pending.items[i - 2], &old) == 0) {
            copy_one(pending.items[i - 2], &old, pending.items[i - 1]);
        }
    }
    rf_words_release(&pending);
}
