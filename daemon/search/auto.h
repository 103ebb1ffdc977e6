/* The default sampler: the Gaussian process, guided by a Parzen estimator. */
#pragma once

#include "core/sampler.h"

extern const struct sampler_type sampler_auto;
