/* Trials, by number, by merit and in the order of finishing. */
#pragma once

#include "core/goals.h"
#include "core/trial.h"
#include "store/store.h"

/* Starts as {0}, and owns its trials. */
struct trials {
    struct trial **items;
    size_t count, capacity;
};

void trials_add(struct trials *trials, struct trial *trial);
void trials_clear(struct trials *trials);

/* The goals give the columns that rank it. */
void store_insert_trial(struct store *store, int64_t study, const struct goals *goals,
                        const struct trial *trial);
void store_update_trial(struct store *store, int64_t study, const struct goals *goals,
                        const struct trial *trial);

struct trial *store_get_trial(struct store *store, int64_t study, int64_t number,
                              struct error *error);

/* The number of the unfinished trial that was asked for with this token, or -1. */
int64_t store_find_token(struct store *store, int64_t study, const char *token);

/* Visits the trials after a number, in order, until `visit` returns false. Where `state` is
 * TRIAL_STATES, any will do. */
void store_each_trial(struct store *store, int64_t study, int64_t after, enum trial_state state,
                      bool (*visit)(void *context, const struct trial *trial), void *context);

/* Visits the values of all trials, and those that several have only once. */
void store_each_point(struct store *store, int64_t study,
                      void (*visit)(void *context, const json_t *params), void *context);

/* Each of these appends to `found`. */
void store_finished_after(struct store *store, int64_t study, int64_t order, int64_t limit,
                          struct trials *found);
void store_unfinished(struct store *store, int64_t study, struct trials *found);
void store_second_tries(struct store *store, int64_t study, struct trials *found);

/* Those in this state whose values no later trial has, and whose `order` is above `after`. */
void store_last_of_points(struct store *store, int64_t study, enum trial_state state, int64_t after,
                          struct trials *found);

/* The latest complete trial whose result was read from a line of output, if there is one. */
void store_latest_read(struct store *store, int64_t study, struct trials *found);

/* The trial that came to this final state last, if there is one. */
void store_latest(struct store *store, int64_t study, enum trial_state state, struct trials *found);

/* Complete and feasible, best first; for several objectives, only those that none dominates. */
void store_best(struct store *store, int64_t study, const struct goals *goals, int64_t limit,
                struct trials *found);

/* What stands for a long history: the best and the latest trials, in order of finishing. `merit` is
 * nullptr for the study's first objective, which alone has an index. */
void store_digest(struct store *store, int64_t study, const struct objective *merit, int64_t best,
                  int64_t latest, struct trials *found);

/* Ranks all complete trials again, after the constraints have changed. */
void store_rank_trials(struct store *store, int64_t study, const struct goals *goals);
