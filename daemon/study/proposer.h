/* Puts a study's sampler to work, off the loop. It is a cache: it reads the history from the store
 * when it lacks any, and may be destroyed whenever no proposal is under way. */
#pragma once

#include "daemon/study/study.h"

struct proposal {
    /* Set by the caller. */
    int64_t trial;
    double *pending; /* the points of unfinished trials, one after another */
    bool *pending_in_space;
    size_t pending_count;
    bool is_pinned;
    void (*done)(void *context);
    void *context;

    double *point;  /* the caller's to free */
    bool is_repeat; /* the space was used up already */
    bool is_last;   /* or is with this point */
};

/* Calls `ready` once the history is up to date, perhaps at once. Then call proposer_propose, before
 * returning to the loop. Both use, and if need be make, `study->proposer`. */
void proposer_prepare(struct study *study, void (*ready)(void *context, const struct error *error),
                      void *context);
void proposer_propose(struct study *study, struct proposal *proposal);

/* Whether proposals depend on the other trials at all. */
bool proposer_needs_history(const struct spec *spec);

/* Saves reading a trial that has just finished from the store. */
void proposer_observe(struct study *study, const struct trial *trial);

void proposer_destroy(struct proposer *proposer);
