/* The tree-structured Parzen estimator (Bergstra 2011), multivariate. */
#pragma once

#include "core/sampler.h"

extern const struct sampler_type sampler_tpe;
