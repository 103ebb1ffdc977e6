/* Whether a running trial will end behind a rival, going by how the finishers' curves went on. */
#pragma once

#include "daemon/search/prune_rule.h"

/* The expected final deficit on one objective, in standard deviations: 0 is an even chance. The
 * rival is a finisher, and its curve covers the latest step of the other. */
double forecast_deficit(const struct precedents *precedents, const struct curve *curve,
                        const struct curve *rival, size_t objective);
