#include "gp/fit.h"

#include "core/memory.h"
#include "core/model/ascend.h"
#include "gp/prior.h"

#include <math.h>

enum { MOST_EVALUATIONS = 25 };
constexpr double tolerance = 0.02; /* in the log likelihood */
constexpr double latent_bound = 5;
constexpr double nudge = 1e-5; /* for the targets' derivative by the bend */

struct problem {
    struct kernel *kernel, gradient;
    struct targets *targets;
    struct posterior *posterior;
    const double *latent_means;
};

/* Of the results before the warp, with its gradient. */
static double log_likelihood(struct problem *problem)
{
    struct targets *targets = problem->targets;
    struct posterior *posterior = problem->posterior;
    double change = targets_bend(targets, problem->kernel->bend + nudge);
    AUTO_FREE double *nudged = xmemdup(targets->residuals, targets->count * sizeof *nudged);
    double log_jacobian = targets_bend(targets, problem->kernel->bend);
    posterior_refresh(posterior);

    change -= log_jacobian;
    for (size_t i = 0; i < targets->count; i++)
        change -= (nudged[i] - targets->residuals[i]) * posterior->weights[i] / posterior->scale;
    problem->gradient.bend = change / nudge;
    return posterior_likelihood(posterior, &problem->gradient) + log_jacobian;
}

static double log_posterior(unsigned size, const double *latent, double *gradient, void *data)
{
    struct problem *problem = data;
    prior_set_parameters(problem->kernel, problem->targets, latent);
    double value = log_likelihood(problem);
    prior_pull_back(problem->kernel, &problem->gradient, problem->targets->count, latent, gradient);
    for (unsigned i = 0; i < size; i++) {
        double deviation = latent[i] - problem->latent_means[i];
        value -= deviation * deviation / 2;
        gradient[i] -= deviation;
    }
    return value;
}

struct posterior *kernel_condition(const struct kernel *kernel, const double *rows,
                                   struct targets *targets, size_t pending_count)
{
    targets_bend(targets, kernel->bend);
    return posterior_create(kernel, &(struct evidence){rows, targets->residuals, targets->doubts,
                                                       targets->count, pending_count});
}

void kernel_fit(struct kernel *kernel, const double *rows, struct targets *targets)
{
    size_t size = prior_latent_count(kernel);
    AUTO_FREE double *means = prior_means(kernel, targets->heredity);
    double *latent = kernel->latents = xrealloc(kernel->latents, size, sizeof *latent);
    for (size_t i = 0; i < size; i++)
        latent[i] = means[i] = fmin(fmax(means[i], -latent_bound), latent_bound);
    prior_set_parameters(kernel, targets, latent);
    AUTO_FREE struct axis *axes = NEW(struct axis, kernel->axis_count);
    struct problem problem = {
        .kernel = kernel,
        .gradient = {.axis_count = kernel->axis_count, .axes = axes},
        .targets = targets,
        .posterior = kernel_condition(kernel, rows, targets, 0),
        .latent_means = means,
    };
    ascend(&(struct ascent){log_posterior, &problem, (unsigned)size, MOST_EVALUATIONS, latent_bound,
                            tolerance},
           latent);
    prior_set_parameters(kernel, targets, latent);
    posterior_destroy(problem.posterior);
}
