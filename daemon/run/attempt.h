/* One run of one trial, from the moment that resources are set aside for it until no process of it
 * is left. Its life is one loop: look at the job on the pool, commit what was seen, and wait for
 * the journal to grow or a moment to pass. An adopted attempt simply enters that loop. */
#pragma once

#include "daemon/run/outcome.h"
#include "daemon/study/claim.h"

struct attempt {
    TAILQ_ENTRY(attempt) link;
    struct study *study;
    struct attempt_record record;
    const struct executor_type *executor;
    void *executor_state;
    struct claim claim;
    struct job job;

    bool is_busy, looks_again;
    bool is_doomed;      /* its trial is no longer running, or is to be queued again */
    bool is_interrupted; /* the latter */
    char *holdup;        /* why it waits in a queue, or nullptr */
    uv_timer_t timer;
    uv_fs_event_t journal_watch;
    int open_handles;

    /* The pool's, during a look. */
    bool kills, has_started, has_just_started, was_adopted;
    enum start start;
    struct error start_error;
    enum presence presence;
    struct sighting sighting;
};

/* Takes over the record. If that has a folder the attempt is adopted; else it claims a trial. */
struct attempt *attempt_create(struct study *study, const struct attempt_record *record,
                               const struct executor_type *executor, void *executor_state);

/* When it is over, it calls scheduler_release. */
void attempt_begin(struct attempt *attempt);

/* Looks at the job now, or as soon as the look that is under way has ended. */
void attempt_look(struct attempt *attempt);

/* Kills it if its trial is no longer running, or with `interrupt` in any case. */
void attempt_review(struct attempt *attempt, bool interrupt);

void attempt_destroy(struct attempt *attempt);
