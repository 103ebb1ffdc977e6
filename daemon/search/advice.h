/* What a study's history says about its space. Both functions run off the loop. */
#pragma once

#include "core/history.h"

/* Writes each parameter's share of the variation in one objective. The shares sum to 1, even if
 * noise alone would explain the results as well: `may_be_chance` says so.
 * Fails, saying how many it needs, while there are too few results. */
bool importance_compute(const struct history *history, size_t objective, double *shares,
                        bool *may_be_chance, struct error *error);

/* A list, often empty, of {"kind": "edge" or "stalled", "message", and for an edge "parameter"}. */
json_t *advice_compute(const struct spec *spec, const struct history *history);
