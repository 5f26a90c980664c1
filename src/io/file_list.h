/* Files by name, each with what the file system said of it at one moment. A list can be stored. */
#ifndef RF_IO_FILE_LIST_H
#define RF_IO_FILE_LIST_H

#include "base/error.h"
#include "base/strings.h"

#include <sys/stat.h>

/* It has no device number, as that differs between the nodes that mount one file system. */
typedef struct {
    uint64_t inode;
    uint64_t links;
    uint64_t bytes;
    uint64_t modified; /* both times are in nanoseconds */
    uint64_t changed;
} rf_file_stamp;

rf_file_stamp rf_file_stamp_of(const struct stat *status);

/* Follows links, and passes by a network file system's cache. False if the file cannot be opened.
 */
bool rf_file_stamp_take(const char *path, rf_file_stamp *stamp);

typedef struct {
    rf_file_stamp stamp;
    uint64_t group; /* this and `flags` mean what the list's owner wants */
    uint64_t flags;
} rf_listed_file;

enum { RF_FILE_LIST_LABELS = 3 };

/* All zeros is an empty list. */
typedef struct {
    rf_strings names;
    rf_listed_file *items; /* numbered like the names */
    size_t capacity;
    uint64_t labels[RF_FILE_LIST_LABELS]; /* for the owner, about the whole list */
} rf_file_list;

void rf_file_list_release(rf_file_list *list);

/* Returns the item of that name, which is `file` if it is new. It stays until the next is added. */
rf_listed_file *rf_file_list_add(rf_file_list *list, const char *name, rf_listed_file file);

/* Returns NULL if the list has no such name. */
const rf_listed_file *rf_file_list_find(const rf_file_list *list, const char *name);

bool rf_file_list_save(const rf_file_list *list, const char *path, rf_error *error);

/* Fills an empty list. Returns false if the file is missing, cut short or damaged. */
bool rf_file_list_load(rf_file_list *list, const char *path);

#endif
