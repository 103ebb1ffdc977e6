/* Guesses at the loss, made without this study's results. Each is a feature of the kernel, so
 * the model learns how far to trust them, and with which sign.
 *
 * The first is the distance from the centre: people put their ranges around what they expect to
 * work. Next come the predictions of the studies in `warm_start`. Last come their slopes along
 * each ordered parameter: adding some of a slope shifts the prediction, as when the best learning
 * rate has moved. */
#pragma once

#include "core/model/digest.h"
#include "core/sampler.h"
#include "gp/kernel.h"

struct hints;

enum { OWN_HINTS = 1 }; /* those that come from no earlier study */

struct hints *hints_create(const struct question *question);
void hints_destroy(struct hints *hints);

size_t hints_count(const struct hints *hints);

/* A kernel for an output, that expects the same parameters to matter as in the earlier studies. */
struct kernel *hints_kernel(const struct hints *hints, size_t output);

/* The slope that an output is expected to have on a feature. */
double hints_slope(const struct hints *hints, size_t feature, size_t output);

/* The share of their say that the earlier studies, or else the defaults, still have. There is a row
 * for each member. */
double hints_heredity(const struct hints *hints, const struct question *question,
                      const struct digest *digest, const double *rows);

/* Writes a whole row for the kernel, axes and features, from a point on the unit scales. */
void hints_encode(const struct hints *hints, const double *unit, double *row);
