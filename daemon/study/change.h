/* One atomic, durable step in the life of a study. `apply` checks it against the database and
 * writes it, on the disk's thread; the study's state then follows in the same transaction. */
#pragma once

#include "daemon/disk.h"
#include "daemon/study/study.h"
#include "store/trials.h"

struct change;

/* It may use the change, the study's id, and what its context keeps for it; no more of the study.
 */
typedef bool change_apply(struct change *change, void *context, struct error *error);

/* On the loop, once memory has followed the commit; or with the error, and nothing changed. */
typedef void change_done(struct change *change, void *context, const struct error *error);

struct change {
    struct study *study;
    struct store *store;
    struct spec *spec; /* `apply` may replace it and the seed, and then raises the revision */
    int64_t seed;
    struct progress progress;
    char *result; /* JSON text, for `apply` to pass to `done` */

    struct trials moved; /* those whose state changed */
    json_t *reports;     /* as watchers see them */
    bool is_notable;     /* watchers should hear of it, even if no state changed */

    struct errand errand;
    struct trials loaded;
    int64_t first_new_trial;
    change_apply *apply;
    change_done *done;
    void *context;
};

void change_submit(struct study *study, change_apply *apply, change_done *done, void *context);

/* The rest is for `apply`. This fails if the study was deleted while the change waited. */
bool change_has_study(const struct change *change, struct error *error);

/* The change owns the trials. */
struct trial *change_load_trial(struct change *change, int64_t number, struct error *error);

/* A queued trial with the next number, to be saved once. It takes over `params`. */
struct trial *change_new_trial(struct change *change, json_t *params);

/* Writes the trial in its new state, which may be the one it has. */
void change_save_trial(struct change *change, struct trial *trial, enum trial_state state);

/* Notes whether the trials now fill a finite space. That may take a look at all of them. */
void change_count_points(struct change *change);

/* For a trial that the user did not ask to cancel, and so needs to be told why. */
void change_cancel_trial(struct change *change, struct trial *trial, const char *reason);

/* Cancels the values that wait to run again, as far as the budget no longer covers them. A trial
 * that the user enqueued does not keep to the budget. */
void change_trim_second_tries(struct change *change);

/* Cancels every queued and running trial. */
void change_cancel_trials(struct change *change);

/* Queues the values whose latest trial ended in this state, later than the place `after` in the
 * order of finishing, as far as the budget goes. */
void change_queue_again(struct change *change, enum trial_state state, int64_t after);

/* Gives a study a new start: its failures so far are no reason to stop it. A sampler proposes no
 * point twice, so those that a broken program cost are queued again, as far as the budget goes. A
 * finite space has no neighbour as good, so there a resume also brings back the cancelled points,
 * the pruned ones if there is no best, or if it has nothing else to run, the failed ones. */
void change_forgive(struct change *change, bool is_resume);
