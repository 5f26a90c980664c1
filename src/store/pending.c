#include "store/pending.h"

#include "formats/summary/h5_reader.h"
#include "io/path.h"
#include "store/config.h"
#include "store/registry.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

char *rf_pending_path(const rf_store *store, const char *input, rf_error *error)
{
    char *resolved = realpath(input, NULL);
    char *directory = rf_store_path(store, "pending");
    const char *name = rf_path_base(resolved ? resolved : input);
    struct timespec now;
    struct tm date = {0};
    char stamp[32];
    char *path = NULL;

    clock_gettime(CLOCK_REALTIME, &now);
    localtime_r(&now.tv_sec, &date);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &date);
    if (rf_store_make_directory(directory, error)) {
        /* A leading dot would hide it. */
        path = rf_text_format("%s/%.100s-%s-%06lx.h5", directory, name + strspn(name, "."), stamp,
                              (unsigned long)(now.tv_nsec ^ getpid()) & 0xFFFFFF);
    }
    free(directory);
    free(resolved);
    return path;
}

static bool register_for_origin(rf_log *log, rf_store *store, const char *path, bool keep,
                                rf_error *error)
{
    rf_h5_reader *file = rf_h5_open(path);
    const char *origin = rf_h5_text_attribute(file, "origin");
    char *commit = rf_store_commit(store, *origin ? origin : NULL, error);
    rf_comm *alone = rf_comm_create_single();

    rf_h5_close(file);
    bool ok = commit && rf_registry_add(&(rf_context){alone, log}, store, path,
                                        (rf_add_request){commit, .keep = keep}, error);

    rf_comm_destroy(alone);
    free(commit);
    return ok;
}

bool rf_pending_settle(rf_log *log, rf_store *store, const char *path, rf_error *error)
{
    rf_config config;
    bool ok = rf_config_load(store, &config, error);

    if (ok && rf_config_is_on(&config, RF_KEY_REGISTER_AFTER_RUN)) {
        ok = register_for_origin(log, store, path, rf_config_is_on(&config, RF_KEY_KEEP_PENDING),
                                 error);
    } else if (ok) {
        rf_note(log, "%s is pending; 'rankfold store add 0@p' registers it", rf_path_base(path));
    }
    rf_config_release(&config);
    return ok;
}
