#include "core/trial.h"

#include "core/hash.h"
#include "core/memory.h"

#include <math.h>

#define BIT(state) (1u << (state))

const char *const trial_state_names[] = {
    [TRIAL_QUEUED] = "queued", [TRIAL_RUNNING] = "running", [TRIAL_COMPLETE] = "complete",
    [TRIAL_PRUNED] = "pruned", [TRIAL_FAILED] = "failed",   [TRIAL_CANCELLED] = "cancelled",
};

static const unsigned successors[TRIAL_STATES] = {
    /* Results obtained elsewhere never run. */
    [TRIAL_QUEUED] = BIT(TRIAL_RUNNING) | BIT(TRIAL_COMPLETE) | BIT(TRIAL_PRUNED) |
                     BIT(TRIAL_FAILED) | BIT(TRIAL_CANCELLED),
    /* A lost trial is queued again. */
    [TRIAL_RUNNING] = BIT(TRIAL_QUEUED) | BIT(TRIAL_COMPLETE) | BIT(TRIAL_PRUNED) |
                      BIT(TRIAL_FAILED) | BIT(TRIAL_CANCELLED),
};

struct trial *trial_create(int64_t number, char *params)
{
    struct trial *trial = NEW(struct trial, 1);
    trial->number = number;
    trial->params = params;
    trial->step = trial->started = trial->finished = trial->seconds = NAN;
    return trial;
}

void trial_destroy(struct trial *trial)
{
    if (!trial)
        return;
    json_decref(trial->parsed_params);
    json_decref(trial->metrics);
    json_decref(trial->command);
    free(trial->params);
    free(trial->line);
    free(trial->error);
    free(trial->folder);
    free(trial->token);
    free(trial);
}

json_t *trial_params(const struct trial *trial)
{
    return trial->parsed_params ? json_incref(trial->parsed_params)
                                : json_loads(trial->params, 0, nullptr);
}

void trial_take_report(struct trial *trial, const struct report *report)
{
    json_decref(trial->metrics);
    free(trial->line);
    trial->step = report->step;
    trial->metrics = json_incref(report->metrics);
    trial->line = xstrdup(report->line);
}

bool trial_may_become(enum trial_state from, enum trial_state to)
{
    return successors[from] & BIT(to);
}

int64_t trial_seed(int64_t study_seed, int64_t number)
{
    return (int64_t)(hash_mix(~(uint64_t)study_seed, number) >> 33);
}
