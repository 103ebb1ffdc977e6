/* How the trial in a row of a sheet ended: its state, its metrics and its time. */
#pragma once

#include "client/sheet_row.h"
#include "core/trial.h"

bool sheet_outcome_state(const struct sheet_row *row, enum trial_state *state, struct error *error);

/* All that trial.add takes of a finished trial but its "params". `leftovers` are the metrics that
 * had no column, or nullptr. */
json_t *sheet_outcome_read(struct sheet_row *row, enum trial_state state, json_t *leftovers,
                           struct error *error);
