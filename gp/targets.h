/* One output of a digest's members, on the scale that a Gaussian process models it on: less is
 * better, and the results have a deviation of about 1. */
#pragma once

#include "core/model/digest.h"

struct targets {
    size_t count;
    bool is_traded;    /* against others: one of several objectives, or a constraint */
    double *ranked;    /* an objective's losses after warp_rank, or nullptr */
    double *excess;    /* a constraint's, in units of the usual one, or nullptr */
    double *expected;  /* the part of the prior mean that varies; zero until the caller sets it */
    double level;      /* the rest of the prior mean */
    double pessimism;  /* where the level lies, from 0 at the mean result to 1 at the worst */
    double heredity;   /* see hints_heredity */
    double *residuals; /* the warped results, less their prior means */
    double *doubts;    /* noise that a result has besides the kernel's; or nullptr */
    double bend, low, span; /* the last two: of the warped results that kept their shape */
    double bound;           /* a constraint is met below this */
};

/* Objectives are numbered first, and then constraints. */
struct targets *targets_create(const struct digest *digest, size_t output, size_t objective_count,
                               size_t output_count);
void targets_destroy(struct targets *targets);

/* Sets the level and the residuals. Returns the logarithm of the warp's Jacobian. Targets with
 * neither losses nor an excess are left as they are. */
double targets_bend(struct targets *targets, double bend);

/* Takes a warped value to a scale that is linear in the loss, on which the results that kept their
 * shape run from 0 to 1. */
double targets_unwarp(const struct targets *targets, double value);

static inline double targets_result(const struct targets *targets, size_t index)
{
    return targets->residuals[index] + targets->expected[index] + targets->level;
}
