/* Bayesian optimization with a Gaussian process. It needs two results to start from. */
#pragma once

#include "core/model/climb.h"

extern const struct sampler_type sampler_gp;

/* As sampler_gp.propose, with a second opinion. */
void gp_propose(void *state, const struct question *question, const struct guide *guide,
                double *point);
