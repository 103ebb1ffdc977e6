/* A study in memory: a copy of its committed state, and the work that is under way for it. */
#pragma once

#include "core/spec.h"
#include "daemon/daemon.h"
#include "daemon/study/live.h"
#include "store/studies.h"

TAILQ_HEAD(claims, claim);

struct study {
    struct daemon *daemon;
    TAILQ_ENTRY(study) link;
    int references;

    struct study_record record; /* constant but for its seed; see `spec` for the current one */
    char *folder;               /* of its trials, below the state folder; constant */
    struct spec *spec;
    struct progress progress;
    double changed; /* when `progress.seconds` was true, on the steady clock */
    struct live_trials live;

    /* claim.c */
    struct claims waiting, committing;
    size_t open_claims; /* that are to run a trial, and have no answer yet */
    bool is_serving, is_proposing;
    struct proposer *proposer;

    /* pruning.c */
    struct pruning *pruning; /* belongs to the disk's thread */
    _Atomic bool pruning_is_stale;

    /* upkeep.c */
    uv_timer_t alarm;
    bool is_in_upkeep, is_gone;
    double held_until;             /* after a failure, the time to try again */
    void (*purged)(void *context); /* whom to tell when a deleted study is cleared away */
    void *purged_context;

    /* scheduler.c */
    TAILQ_ENTRY(study) turn;
    bool has_turn;
    int64_t attempts, cpus_used;
    char *obstacle; /* why its trials cannot start for now, or nullptr */
};

/* Takes over the record and the spec. The daemon's list holds the first reference. */
struct study *study_register(struct daemon *daemon, struct study_record *record, struct spec *spec,
                             const struct progress *progress);
void study_unregister(struct study *study);

struct study *study_retain(struct study *study);
void study_release(struct study *study);

/* A deleted study is not found by name. `error` may be nullptr. */
struct study *study_find(struct daemon *daemon, const char *name, struct error *error);
void study_forget_name(struct study *study);

/* The committed progress, with its seconds brought up to now. */
struct progress study_progress(const struct study *study);

/* Notes, or with nullptr clears, why trials cannot start. */
void study_set_obstacle(struct study *study, const char *obstacle);
