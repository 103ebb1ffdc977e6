/* A way out of a local optimum, for long studies. Once a search has long gained nothing, most
 * trials go to a series of short searches, each of which starts at random and knows only its own
 * trials. One ends when it stalls, or heads for the best point so far. */
#pragma once

#include "core/sampler.h"

/* The spec outlives it. */
struct fresh_starts *fresh_starts_create(const struct sampler_type *sampler,
                                         const struct spec *spec);
void fresh_starts_destroy(struct fresh_starts *starts);

/* Writes a point and returns true if the trial is one of theirs. */
bool fresh_starts_propose(struct fresh_starts *starts, const struct question *question,
                          double *point);
