/* While all results are the same, a model has only its prior to go by, which keeps it at the centre
 * or sends it to the corners. Random draws find the way off a plateau sooner. */
#pragma once

#include "core/model/digest.h"

/* Writes a point and returns true if the digest shows a plateau. */
bool plateau_propose(const struct question *question, const struct digest *digest, double *point);
