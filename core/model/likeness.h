/* How far a trial shares each part of its heights with the examples, going by its parameters. */
#pragma once

#include "core/model/drift.h"

struct likeness;

struct likeness *likeness_create(const struct examples *examples);
void likeness_destroy(struct likeness *likeness);

/* Writes a row of correlations for each example. */
void likeness_to(const struct likeness *likeness, const double *unit, double (*alike)[PARTS]);
