/* A trial as it is stored, and the changes of state that it may go through. */
#pragma once

#include "core/report.h"

#include <stdint.h>

enum trial_state {
    TRIAL_QUEUED,
    TRIAL_RUNNING,
    TRIAL_COMPLETE,
    TRIAL_PRUNED,
    TRIAL_FAILED,
    TRIAL_CANCELLED,
    TRIAL_STATES,
};
extern const char *const trial_state_names[TRIAL_STATES];

/* It owns its strings and JSON members. Each is nullptr, and each double NaN, until it is known. */
struct trial {
    int64_t number;
    enum trial_state state;
    char *params;          /* JSON text, which most requests only pass on; see trial_params */
    json_t *parsed_params; /* the same, where it was at hand */
    json_t *metrics;
    json_t *command;          /* of its latest attempt */
    double step;              /* the one that the metrics come from */
    char *line;               /* of output, that the value was read from */
    char *error;              /* why it failed, or was last lost */
    char *folder;             /* of its latest attempt, below the state folder */
    char *token;              /* the caller's name for the ask that made it */
    int64_t seed;             /* from trial_seed */
    int64_t told;             /* a hash of the tell that ended it, or 0 */
    int64_t lost;             /* how many attempts were ended from outside */
    int64_t order;            /* 1 for the study's first trial to finish, and so on; else 0 */
    double started, finished; /* Unix times */
    double seconds;
    bool was_given_up;  /* it failed only because it was lost too often */
    bool is_second_try; /* it waits to try the values of an earlier trial again */
};

/* A queued trial. It takes over `params`. */
struct trial *trial_create(int64_t number, char *params);
void trial_destroy(struct trial *trial);

/* A new reference. */
json_t *trial_params(const struct trial *trial);

/* Makes copies of the report's step, metrics and line the trial's own. */
void trial_take_report(struct trial *trial, const struct report *report);

bool trial_may_become(enum trial_state from, enum trial_state to);

static inline bool trial_is_finished(enum trial_state state)
{
    return state != TRIAL_QUEUED && state != TRIAL_RUNNING;
}

/* What {seed} and HPS_SEED hold: 31 bits, which every language's generators take. */
int64_t trial_seed(int64_t study_seed, int64_t number);
