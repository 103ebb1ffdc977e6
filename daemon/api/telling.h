/* What a caller says of a trial, in trial.tell, trial.report or trial.add. */
#pragma once

#include "daemon/study/change.h"

struct telling {
    json_t *metrics; /* nullptr if neither a value nor metrics were given */
    const char *error;
    double step, seconds;
    bool pruned;
    bool may_lack_constraints; /* as a trial does that ended before an update brought them */
};

/* On success the caller releases the metrics. */
bool telling_read(const struct fields *fields, const struct goals *goals, struct telling *telling);

/* Ends a trial as the telling says. What it tells counts as the trial's last report. */
bool telling_conclude(struct change *change, struct trial *trial, const struct telling *telling,
                      const struct fields *fields);
