/* The logarithm of each parameter is a linear function of latent variables with standard normal
 * priors. Some are common to all axes, so that what a few axes show carries over to the rest.
 * The priors' figures were fitted to how fast searches went, on recorded training runs. */
#include "gp/fit.h"

#include "core/memory.h"

#include <math.h>
#include <nlopt.h>
#include <string.h>

enum { MOST_EVALUATIONS = 25 };
static const double tolerance = 0.02; /* in the log likelihood */
static const double latent_bound = 5;
static const double nudge = 1e-5; /* for the targets' derivative by the bend */

/* Each parameter's median, and the deviations of its logarithm. The medians of relevance and weight
 * are sums over the axes. `linked` ties an axis's weight to its relevance. */
static const double relevance_total = 17;
static const double relevance_own = 1.2;
static const double relevance_common = 0.45;
static const double weight_total = 3.5;
static const double weight_own = 0.4;
static const double weight_linked = 0.6;
static const double weight_common = 1.4;
static const double sharpness = 1.4;
static const double sharpness_own = 0.45;
static const double sharpness_common = 0.9;
static const double noise = 0.008;
static const double noise_spread = 1.6;
static const double bend = 0.6;
static const double bend_spread = 2;
static const double offset = 0.04;

/* A study with `warm_start` is expected to have the earlier one's latent variables, but to be
 * rougher and noisier: what the earlier one's predictions leave unexplained is mostly detail. */
static const double heir_relevance = 3;
static const double heir_weight = -0.5;
static const double heir_noise = 1.7;

/* By this many trials, half of that expectation is left. Results that gather in one place are slow
 * to refute a wrong idea of which parameters matter, so it has to fade by itself. */
static const double heredity_trials = 12;

/* The optimizer sees this as an array. */
struct latent {
    double noise, bend;
    struct axis common;
    struct axis own[];
};

struct problem {
    struct kernel *kernel, gradient;
    struct targets *targets;
    struct posterior *posterior;
    const double *latent_means;
};

static size_t latent_count(const struct kernel *kernel)
{
    return (sizeof(struct latent) + kernel->axis_count * sizeof(struct axis)) / sizeof(double);
}

static void reserve_latents(struct kernel *kernel)
{
    if (kernel->latents)
        return;
    kernel->latents = NEW(double, latent_count(kernel));
    kernel->latent_means = NEW(double, latent_count(kernel));
}

void kernel_inherit(struct kernel *kernel, const struct kernel *earlier, double share)
{
    reserve_latents(kernel);
    for (size_t i = 0; i < latent_count(kernel); i++)
        kernel->latent_means[i] += share * earlier->latents[i];
    struct latent *means = (struct latent *)kernel->latent_means;
    means->common.relevance += share * heir_relevance;
    means->common.weight += share * heir_weight;
    means->noise += share * heir_noise;
}

static void set_parameters(struct kernel *kernel, const struct latent *latent)
{
    double axes = (double)kernel->axis_count;
    const struct axis *common = &latent->common;
    for (size_t j = 0; j < kernel->axis_count; j++) {
        const struct axis *own = &latent->own[j];
        kernel->axes[j] = (struct axis){
            exp(relevance_own * own->relevance + relevance_common * common->relevance) *
                relevance_total / axes,
            exp(weight_own * own->weight + weight_linked * own->relevance +
                weight_common * common->weight) *
                weight_total / axes,
            exp(sharpness_own * own->sharpness + sharpness_common * common->sharpness) * sharpness,
        };
    }
    kernel->noise = noise * exp(noise_spread * latent->noise);
    kernel->offset = offset;
    kernel->bend = bend + bend_spread * latent->bend;
}

/* The chain rule through set_parameters. */
static void pull_back(const struct kernel *gradient, struct latent *latent)
{
    *latent = (struct latent){.noise = noise_spread * gradient->noise,
                              .bend = bend_spread * gradient->bend};
    for (size_t j = 0; j < gradient->axis_count; j++) {
        const struct axis *axis = &gradient->axes[j];
        latent->own[j] = (struct axis){
            relevance_own * axis->relevance + weight_linked * axis->weight,
            weight_own * axis->weight,
            sharpness_own * axis->sharpness,
        };
        latent->common.relevance += relevance_common * axis->relevance;
        latent->common.weight += weight_common * axis->weight;
        latent->common.sharpness += sharpness_common * axis->sharpness;
    }
}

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
    set_parameters(problem->kernel, (const struct latent *)latent);
    double value = log_likelihood(problem);
    pull_back(&problem->gradient, (struct latent *)gradient);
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
    reserve_latents(kernel);
    size_t size = latent_count(kernel);
    AUTO_FREE double *means = NEW(double, size);
    for (size_t i = 0; i < size; i++)
        means[i] = kernel->latent_means[i] / (1 + pow((double)targets->count / heredity_trials, 2));
    double *latent = memcpy(kernel->latents, means, size * sizeof *latent);
    AUTO_FREE struct axis *axes = NEW(struct axis, kernel->axis_count);
    set_parameters(kernel, (const struct latent *)latent);
    struct problem problem = {
        .kernel = kernel,
        .gradient = {.axis_count = kernel->axis_count, .axes = axes},
        .targets = targets,
        .posterior = kernel_condition(kernel, rows, targets, 0),
        .latent_means = means,
    };
    nlopt_opt optimizer = nlopt_create(NLOPT_LD_LBFGS, (unsigned)size);
    nlopt_set_max_objective(optimizer, log_posterior, &problem);
    nlopt_set_lower_bounds1(optimizer, -latent_bound);
    nlopt_set_upper_bounds1(optimizer, latent_bound);
    nlopt_set_maxeval(optimizer, MOST_EVALUATIONS);
    nlopt_set_vector_storage(optimizer, MOST_EVALUATIONS);
    nlopt_set_ftol_abs(optimizer, tolerance);
    /* However it stops, it leaves a point that is as good as the start or better. */
    nlopt_optimize(optimizer, latent, &(double){0});
    set_parameters(kernel, (const struct latent *)latent);
    nlopt_destroy(optimizer);
    posterior_destroy(problem.posterior);
}
