/* Thompson sampling from a regression on each parameter's own effect. */
#pragma once

#include "core/sampler.h"

extern const struct sampler_type sampler_linear;
