/* Bayesian optimization with a Gaussian process. It needs two results to start from. */
#pragma once

#include "core/sampler.h"

extern const struct sampler_type sampler_gp;
