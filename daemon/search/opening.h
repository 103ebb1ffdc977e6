/* The first trials, which give a model something to learn from. */
#pragma once

#include "core/model/sobol.h"
#include "core/sampler.h"

/* Writes a point and returns true, unless `length` trials have started and two have results. */
bool opening_propose(const struct sobol *sobol, size_t length, const struct question *question,
                     double *point);
