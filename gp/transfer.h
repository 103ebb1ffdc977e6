/* What earlier studies say about a point. Each gets a Gaussian process of its own, whose mean is a
 * feature of the new study's: that one learns how far to trust it, and with which sign. */
#pragma once

#include "core/sampler.h"

struct transfer;

struct transfer *transfer_create(const struct question *question);
void transfer_destroy(struct transfer *transfer);

size_t transfer_feature_count(const struct transfer *transfer);

/* The slope that one of the objectives is expected to have on a feature. */
double transfer_slope(const struct transfer *transfer, size_t feature, size_t objective);

/* Writes a whole row for the kernel, axes and features, from a point on the unit scales. */
void transfer_encode(const struct transfer *transfer, const double *unit, double *row);
