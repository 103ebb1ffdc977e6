/* A Gaussian process of mean zero, conditioned on results. */
#pragma once

#include "gp/kernel.h"

/* Points with results, and after them any whose results are still to come. */
struct evidence {
    const double *rows;
    const double *targets, *doubts; /* see struct targets */
    size_t count, pending_count;
};

struct posterior {
    const struct kernel *kernel;
    struct evidence evidence;
    double *rows;          /* those of the evidence, sheared */
    struct columns points; /* the same */
    /* Matrices have a row of `points.stride` for each point. */
    double *factor;   /* L, where L L' is the covariance with noise */
    double *decay;    /* see kernel_row */
    double *whitened; /* inverse(L) times the targets */
    double *weights;  /* inverse(L') times that */
    double scale;     /* the likeliest factor on the whole kernel */
};

/* The kernel and the evidence outlive it. */
struct posterior *posterior_create(const struct kernel *kernel, const struct evidence *evidence);
void posterior_destroy(struct posterior *posterior);

/* Catches up with a change to the kernel's parameters or the targets. */
void posterior_refresh(struct posterior *posterior);

/* Of a new result, noise included. Leaving `variances` nullptr saves most of the work. */
void posterior_predict(const struct posterior *posterior, const double *rows, size_t count,
                       double *means, double *variances);

/* Returns the mean at a row, and writes its slope along each of the sheared axes. */
double posterior_tangent(const struct posterior *posterior, const double *row, double *slopes);

/* The log of the marginal likelihood, less that of targets that are noise around their mean. */
double posterior_lead_over_noise(const struct posterior *posterior);

/* The log of the marginal likelihood, less a constant, and its derivatives by the shear's slopes
 * and by the logarithms of the axes' parameters and the noise. There may be no pending points. */
double posterior_likelihood(const struct posterior *posterior, struct kernel *gradient);
