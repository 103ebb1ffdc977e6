/* Every point of a space in turn, the last parameter changing fastest. */
#pragma once

#include "core/sampler.h"

extern const struct sampler_type sampler_grid;

/* Moves a point onwards, round the end if need be, to the first that is neither tried nor pending.
 * It stops anywhere if there is none. Continuous parameters are drawn at random. */
void grid_skip_to_new(const struct question *question, double *point);
