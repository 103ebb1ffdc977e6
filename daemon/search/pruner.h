/* Decides from learning curves which trials to stop early. Like a sampler, a pruner is a cache: it
 * is rebuilt after a restart by replaying the latest trials, one whole trial after another. */
#pragma once

#include "core/history.h"

struct pruner;

/* nullptr if the spec asks for no pruning, or for `auto` without a known full length.
 * The spec outlives the pruner. */
struct pruner *pruner_create(const struct spec *spec);
void pruner_destroy(struct pruner *pruner);

/* Starts a trial's curve, or starts it again for a trial that was lost. The calls below pass over
 * a trial that was not begun. */
void pruner_begin(struct pruner *pruner, int64_t trial, const double *point);

/* Extends a curve by one loss for each objective; less is better, and any may be NaN. Steps may be
 * sparse, uneven, fractional or repeated, but do not go back. */
void pruner_record(struct pruner *pruner, int64_t trial, double step, const double *losses);

/* Whether to stop the trial at its latest step. Never at or past the spec's `max_steps`. */
bool pruner_should_stop(struct pruner *pruner, int64_t trial);

/* `feasible` tells whether a complete trial met the constraints. */
void pruner_end(struct pruner *pruner, int64_t trial, enum trial_state state, bool feasible);
