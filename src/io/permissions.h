/* Giving a new output the permissions of the one that it replaces. */
#ifndef RF_IO_PERMISSIONS_H
#define RF_IO_PERMISSIONS_H

/*
 * Gives `path` the mode, access list, group and owner of `model`, as far as this user and the file
 * system can. In a directory, each entry gets those of its namesake; a file that has none gets no
 * permission that one of the old files there lacks. Does nothing if there is no `model`.
 */
void rf_permissions_copy(const char *model, const char *path);

#endif
