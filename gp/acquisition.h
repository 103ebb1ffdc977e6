/* Picks the point that a surrogate expects most of. */
#pragma once

#include "core/model/climb.h"
#include "gp/surrogate.h"

void acquisition_maximize(const struct surrogate *surrogate, const struct question *question,
                          const struct guide *guide, double *point);
