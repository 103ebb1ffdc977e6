/* The optimizer's settings that nobody gave, from the net and the number of training rows. */
#pragma once

#include "trainer/options.h"

struct optimizer_settings with_defaults(const struct options *options, const struct shape *shape,
                                        size_t rows);
