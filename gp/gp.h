/* Bayesian optimization with a Gaussian process. It needs two results to start from. */
#pragma once

#include "core/model/climb.h"
#include "core/model/digest.h"

extern const struct sampler_type sampler_gp;

/* The digest of the whole history that a proposal goes by. */
const struct digest *gp_digest(const void *state);

/* As sampler_gp.propose, with a second opinion. */
void gp_propose(void *state, const struct question *question, const struct guide *guide,
                double *point);
