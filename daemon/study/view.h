/* Studies, trials and reports as the API shows them. A study's environment is in none of them. */
#pragma once

#include "core/report.h"
#include "daemon/study/study.h"

enum trial_field {
    FIELD_TRIAL,
    FIELD_STATE,
    FIELD_PARAMS,
    FIELD_VALUE,
    FIELD_METRICS,
    FIELD_FEASIBLE,
    FIELD_STEP,
    FIELD_ERROR,
    FIELD_SECONDS,
    FIELD_STARTED,
    FIELD_FINISHED,
    FIELD_LOST,
    FIELD_LINE,
    FIELD_SEED,
    FIELD_DIR,
    FIELD_COMMAND,
    TRIAL_FIELDS,
};
extern const char *const trial_fields[TRIAL_FIELDS];

json_t *view_study(const struct study *study);

/* What follows may run on any thread. Trials are written straight to text, since building JSON
 * values would be most of the work of a reply. */
char *view_trial(const struct daemon *daemon, const struct goals *goals, const struct trial *trial);

/* Adds members to an open object: all, or else those that are `chosen` and not null. */
void view_trial_fields(struct text *text, const struct daemon *daemon, const struct goals *goals,
                       const struct trial *trial, const bool *chosen);

json_t *view_report(const struct goals *goals, const struct report *report);
