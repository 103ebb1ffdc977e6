/* A Parzen estimator: a weighted sum of components, each a product of one kernel a parameter.
 * Densities are relative to the uniform one, on the unit scales. */
#pragma once

#include "core/model/random.h"
#include "core/space.h"

struct mixture {
    const struct space *space;
    size_t count, stride;
    double total_weight;
    float *centres; /* a row of `stride` for each parameter */
    float *weights, *log_weights, *terms;
    /* For each parameter: a Gaussian's deviation, or the chance that a choice is drawn afresh. */
    double *widths;
};

struct mixture *mixture_create(const struct space *space, size_t capacity);
void mixture_destroy(struct mixture *mixture);

/* The component is uniform where `unit` is NaN, and everywhere if it is nullptr. */
void mixture_add(struct mixture *mixture, const double *unit, double weight);

/* Of the centres along one parameter, by their weights. */
double mixture_deviation(const struct mixture *mixture, size_t parameter);

void mixture_draw(const struct mixture *mixture, struct random *random, double *point);

/* Over the parameters where `unit` is not NaN. It blends the joint density, which sees how they act
 * together, with the product of their own, which needs fewer trials. */
double mixture_log_density(struct mixture *mixture, const double *unit);
