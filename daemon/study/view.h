/* Studies, trials and reports as the API shows them. A study's environment is in none of them. */
#pragma once

#include "core/report.h"
#include "daemon/study/study.h"

json_t *view_study(const struct study *study);

/* These may run on any thread. */
json_t *view_trial(const struct daemon *daemon, const struct goals *goals,
                   const struct trial *trial);
json_t *view_trial_briefly(const struct goals *goals, const struct trial *trial);
json_t *view_report(const struct goals *goals, const struct report *report);
