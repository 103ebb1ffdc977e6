/* How a trial comes to be, whether for a caller who asks or for the scheduler: a queued one is
 * taken if there is any, or else the sampler proposes one. A study's claims are served in order.
 * One is proposed at a time, but the next need not wait for the commit of the last. */
#pragma once

#include "daemon/study/change.h"
#include "daemon/study/proposer.h"

/* The caller fills in the first members, and keeps it until `done`. */
struct claim {
    json_t *enqueue;   /* the user's values for a trial that is only to be queued; or nullptr */
    const char *token; /* or nullptr */
    /* On the disk's thread, just before the trial is saved as running. May be nullptr. */
    void (*equip)(void *context, struct change *change, struct trial *trial);
    void (*done)(void *context, const struct trial *trial, const struct error *error);
    void *context;

    TAILQ_ENTRY(claim) link;
    struct study *study;
    struct spec *spec; /* in whose space the proposal lies */
    int64_t queued;    /* the trial that it takes, or -1 for a new one */
    bool is_retry;     /* of an ask whose trial is running */
    double *pins;
    struct proposal proposal;
    const struct trial *trial;
};

void claim_submit(struct study *study, struct claim *claim);

/* Whether one more claim to run a trial would be granted, after those that are open. */
bool claim_would_succeed(const struct study *study);
