/* Reports, and the decision to stop a trial, which is committed with the report that led to it.
 * All of this runs on the disk's thread, where the pruner can be rebuilt from the stored curves. */
#pragma once

#include "core/report.h"
#include "daemon/study/change.h"

/* Stores a running trial's report and makes it the trial's latest; the caller saves the trial.
 * Returns whether the trial should stop. */
bool pruning_report(struct change *change, struct trial *trial, const struct report *report);

/* Gives the trial the result that `reduce` picks among its stored reports and `last`, if any. */
void pruning_reduce(struct change *change, struct trial *trial, const struct report *last);

void pruning_end(struct change *change, const struct trial *trial);

/* Frees the pruner until it is needed again. */
void pruning_drop(struct change *change);
void pruning_destroy(struct pruning *pruning);
