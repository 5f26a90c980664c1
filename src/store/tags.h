/* Short names for results: 0@i is HEAD's newest, 2@p the third pending, 0@i-3@i:main a range. */
#ifndef RF_STORE_TAGS_H
#define RF_STORE_TAGS_H

#include "base/words.h"
#include "store/index.h"

typedef struct {
    size_t first;
    size_t last;
    bool is_pending;
    const char *revision; /* points into the word; NULL if it names none */
} rf_tag;

/* False if the word is no tag, or a file of that name exists. */
bool rf_tags_parse(const char *word, rf_tag *tag);

/* Fails unless `entries`, the list that the tag's numbers refer to, has all that the tag names. */
bool rf_tag_check(const char *word, rf_tag tag, const rf_entries *entries, rf_error *error);

/* For a word that names none of `entries`: an error with the nearest names. Returns false. */
bool rf_tags_fail_unknown_name(const char *word, const char *kind, const rf_entries *entries,
                               rf_error *error);

/* Files that stand in for results. All zeros is ready for use. */
typedef struct {
    rf_store store;
    char *scratch;
    rf_words paths;
} rf_checkout;

/* Removes what was unpacked. */
void rf_checkout_release(rf_checkout *checkout);

/* Each appends to the paths, opening the store when it is first needed. */
bool rf_checkout_entry(rf_checkout *checkout, const rf_entry *entry, rf_error *error);
bool rf_checkout_word(rf_checkout *checkout, const char *word,
                      rf_error *error); /* any but a tag stays as it is */

/*
 * Returns OBJECT/NAME for a result that was unpacked, and any other path unchanged. The result
 * points into `path`.
 */
const char *rf_checkout_short_name(const char *path);

#endif
