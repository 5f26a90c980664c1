/*
 * What the analysis of waits keeps of a trace: an entry for each step of communication, and a
 * ledger of how the time between two entries was spent. Both may outgrow memory.
 */
#ifndef RF_ANALYSIS_WAITS_JOURNAL_H
#define RF_ANALYSIS_WAITS_JOURNAL_H

#include "base/paged.h"
#include "model/trace.h"
#include "parallel/comm.h"

typedef enum {
    RF_ENTRY_VOID, /* cancelled, or never completed */
    RF_ENTRY_SEND,
    RF_ENTRY_SEND_COMPLETE,
    RF_ENTRY_POST,
    RF_ENTRY_RECEIVE,
    RF_ENTRY_COLLECTIVE_BEGIN,
    RF_ENTRY_COLLECTIVE,
} rf_entry_kind;

/* Who waits for whom in a collective. */
typedef enum {
    RF_PATTERN_NONE,
    RF_PATTERN_BARRIER,
    RF_PATTERN_NXN,
    RF_PATTERN_ONE_TO_ALL,
    RF_PATTERN_ALL_TO_ONE,
    RF_PATTERN_SCAN,
    RF_PATTERN_FINALIZE,
} rf_pattern;

enum {
    RF_ENDS_CALL = 1 << 0,      /* the last entry of an MPI call */
    RF_IS_ANCHOR = 1 << 1,      /* its event is one for which rf_is_clock_anchor() holds */
    RF_STARTS_MESSAGE = 1 << 2, /* a send, a post, or a receive that had no post */
    RF_POST_UNKNOWN = 1 << 3,   /* it was posted in some earlier call */
    RF_IS_GUESSED = 1 << 4,     /* a collective known only by its region's name */
    RF_SENDS_BYTES = 1 << 5,
    RF_RECEIVES_BYTES = 1 << 6,
    RF_HAS_PARTNER = 1 << 7,
};

typedef struct {
    int32_t peer; /* or a collective's root */
    uint32_t communicator;
    uint32_t tag;
} rf_envelope;

/* An entry of any process. */
typedef struct {
    uint32_t location;
    uint32_t index;
    uint32_t node; /* in the tree that all processes share */
} rf_partner;

typedef struct {
    uint64_t time;  /* of its event; never falls within a location */
    uint64_t enter; /* of its call, or the begin of its collective */
    union {
        uint64_t leave;
        uint64_t first_end; /* of a matched collective: the earliest of any member */
        uint64_t latest;    /* while clocks are repaired: where a send may move to */
    };
    union {
        uint64_t ledger_end; /* the length of the ledger at `time` */
        uint64_t offset;     /* while clocks are repaired: what is added to `time` */
    };
    uint64_t partner_enter;
    union {
        rf_envelope envelope;
        rf_partner partner; /* with RF_HAS_PARTNER: whom it may have waited for */
    };
    uint32_t node;
    uint32_t link; /* the entry that completes a message (or RF_NONE), or begins a collective */
    uint8_t kind;
    uint8_t flags;
    uint8_t role;    /* of its call */
    uint8_t pattern; /* of a collective */
} rf_entry;

/* One location's part of the journal. */
typedef struct {
    uint64_t first_entry;
    uint32_t entry_count;
    uint32_t guessed_count;
    uint32_t finalize; /* its entry for MPI_Finalize, or RF_NONE */
    uint64_t ledger_first;
    uint64_t ledger_end;
    bool has_events;
    uint64_t first_time;
    uint64_t last_time;
} rf_chapter;

enum { RF_ENTRIES_PER_SAMPLE = 256 };

typedef struct {
    const rf_comm *comm;
    const rf_trace *trace;
    uint64_t *bounds;     /* each process's first location */
    rf_chapter *chapters; /* of own locations */
    rf_paged entries;
    rf_paged ledger;         /* see ledger.h */
    uint64_t *sampled_times; /* of one entry in RF_ENTRIES_PER_SAMPLE */
    size_t sample_count;
    size_t sample_capacity;
} rf_journal;

/* Collective. */
rf_journal rf_journal_create(const rf_comm *comm, const rf_trace *trace);
void rf_journal_release(rf_journal *journal);

/* False if a scratch file has failed. */
bool rf_journal_check(const rf_journal *journal, rf_error *error);

size_t rf_journal_owner(const rf_journal *journal, size_t location);

static inline bool rf_journal_has(const rf_journal *journal, size_t location)
{
    return location >= journal->trace->own_first && location < journal->trace->own_end;
}

static inline rf_chapter *rf_chapter_of(const rf_journal *journal, size_t location)
{
    return &journal->chapters[location - journal->trace->own_first];
}

/* What these two return is valid until the next entry is used. */

static inline const rf_entry *rf_entry_at(rf_journal *journal, size_t location, uint32_t index)
{
    return rf_paged_get(&journal->entries, rf_chapter_of(journal, location)->first_entry + index);
}

static inline rf_entry *rf_entry_to_change(rf_journal *journal, size_t location, uint32_t index)
{
    return rf_paged_change(&journal->entries,
                           rf_chapter_of(journal, location)->first_entry + index);
}

#endif
