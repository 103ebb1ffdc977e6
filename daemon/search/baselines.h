/* The samplers that take no notice of results. */
#pragma once

#include "core/sampler.h"

extern const struct sampler_type sampler_random, sampler_sobol, sampler_manual;
