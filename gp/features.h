/* Guesses at the loss, made without this study's results. The model has a linear term in each, so
 * it learns how far to trust them, and with which sign.
 *
 * The first is the distance from the centre: people put their ranges around what they expect to
 * work. The others are the predictions of the studies in `warm_start`. */
#pragma once

#include "core/sampler.h"

struct features;

struct features *features_create(const struct question *question);
void features_destroy(struct features *features);

size_t features_count(const struct features *features);

/* The slope that an output is expected to have on a feature. */
double features_slope(const struct features *features, size_t feature, size_t output);

/* Writes a whole row for the kernel, axes and features, from a point on the unit scales. */
void features_encode(const struct features *features, const double *unit, double *row);
