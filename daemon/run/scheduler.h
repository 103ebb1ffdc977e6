/* Decides which study gets the next free cpus and GPUs: the one that uses the fewest. What is in
 * use is never counted apart from the list of attempts, so that nothing can be overlooked. */
#pragma once

#include "daemon/study/study.h"
#include "store/store.h"

struct attempt;

struct usage {
    int64_t cpus, gpus, attempts;
};

struct scheduler *scheduler_create(struct daemon *daemon);
void scheduler_destroy(struct scheduler *scheduler);

/* Takes up the attempts that an earlier daemon left. */
bool scheduler_adopt(struct scheduler *scheduler, struct store *store, struct error *error);

/* Acts on a study that has changed: kills what should no longer run, and starts what now can. */
void scheduler_notice(struct scheduler *scheduler, struct study *study);

/* Kills all trials, to be run again after the next start, and keeps the loop up meanwhile. */
void scheduler_interrupt_all(struct scheduler *scheduler);
bool scheduler_is_killing(const struct scheduler *scheduler);

/* Refuses resources that the daemon could never give. */
bool scheduler_can_fit(const struct settings *settings, const struct spec *spec,
                       struct error *error);

struct usage scheduler_usage(const struct scheduler *scheduler);

/* Why the oldest of the study's jobs that wait in a queue does so, or nullptr. */
const char *scheduler_holdup(const struct scheduler *scheduler, const struct study *study);

/* For attempts: one is over, or has made a child (0 for none) that must be reaped. */
void scheduler_release(struct scheduler *scheduler, struct attempt *attempt);
void scheduler_adopt_child(struct scheduler *scheduler, pid_t child);
