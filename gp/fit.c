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
static const double roughness = 0.002;
static const double roughness_own = 0.5;
static const double roughness_common = 2;
static const double noise = 0.008;
static const double noise_spread = 1.6;
static const double bend = 0.6;
static const double bend_spread = 3;
static const double offset = 0.04;

/* The deviation of a shear's slopes among five axes, once there are well over this many trials. A
 * cubic term gives them heavy tails, since most pairs of parameters do not trade off at all. */
static const double shear_spread = 0.15;
static const double shear_trials = 30;
static const double shear_tail = 0.2;

/* What is traded against a loss, a size or a time say, is mostly exact and a sum of effects. And
 * along a front or a bound, small differences count. */
static const double traded_noise = -2.5;
static const double traded_weight = 1;
static const double traded_sharpness = 1;

/* A study with `warm_start` is expected to have the earlier one's latent variables, but to be
 * rougher and noisier: what the earlier one's predictions leave unexplained is mostly detail. */
static const double heir_relevance = 3.3;
static const double heir_weight = -0.7;
static const double heir_sharpness = -0.75;
static const double heir_noise = 0.7;

/* By this many trials, half of that expectation is left. Results that gather in one place are slow
 * to refute a wrong idea of which parameters matter, so it has to fade by itself. */
static const double heredity_trials = 12;

/* The optimizer sees this as an array. After it come the shear's, row by row. */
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
    double slope_spread;
};

static size_t first_shear_latent(const struct kernel *kernel)
{
    return (sizeof(struct latent) + kernel->axis_count * sizeof(struct axis)) / sizeof(double);
}

static size_t latent_count(const struct kernel *kernel)
{
    return first_shear_latent(kernel) + kernel->shear.count * kernel->shear.count;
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
    means->common.sharpness += share * heir_sharpness;
    means->noise += share * heir_noise;
}

static double slope_spread(const struct shear *shear, size_t trials)
{
    return shear_spread * pow(5 / fmax((double)shear->count, 1), 0.75) /
           hypot(1, shear_trials / (double)trials);
}

static void set_slopes(struct shear *shear, const double *latent, double spread)
{
    for (size_t j = 0; j < shear->count; j++)
        for (size_t k = 0; k < shear->count; k++, latent++)
            shear->slopes[j][k] =
                j == k ? 0 : spread * *latent * (1 + shear_tail * *latent * *latent);
}

static void set_parameters(const struct problem *problem, const double *latents)
{
    struct kernel *kernel = problem->kernel;
    const struct latent *latent = (const struct latent *)latents;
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
            exp(roughness_own * own->roughness + roughness_common * common->roughness) * roughness,
        };
    }
    kernel->noise = noise * exp(noise_spread * latent->noise);
    kernel->offset = offset;
    kernel->bend = bend + bend_spread * latent->bend;
    set_slopes(&kernel->shear, latents + first_shear_latent(kernel), problem->slope_spread);
}

/* The chain rule through set_slopes. */
static void pull_back_slopes(const struct problem *problem, const double *latent, double *gradient)
{
    size_t count = problem->kernel->shear.count;
    for (size_t j = 0; j < count; j++)
        for (size_t k = 0; k < count; k++, latent++)
            *gradient++ = j == k ? 0
                                 : problem->gradient.shear.slopes[j][k] * problem->slope_spread *
                                       (1 + 3 * shear_tail * *latent * *latent);
}

/* The same through the rest of set_parameters. */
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
            roughness_own * axis->roughness,
        };
        latent->common.relevance += relevance_common * axis->relevance;
        latent->common.weight += weight_common * axis->weight;
        latent->common.sharpness += sharpness_common * axis->sharpness;
        latent->common.roughness += roughness_common * axis->roughness;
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
    set_parameters(problem, latent);
    double value = log_likelihood(problem);
    pull_back(&problem->gradient, (struct latent *)gradient);
    size_t first = first_shear_latent(problem->kernel);
    pull_back_slopes(problem, latent + first, gradient + first);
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

static double *prior_means(const struct kernel *kernel, const struct targets *targets)
{
    double *means = NEW(double, latent_count(kernel));
    for (size_t i = 0; i < latent_count(kernel); i++)
        means[i] = kernel->latent_means[i] / (1 + pow((double)targets->count / heredity_trials, 2));
    if (targets->is_traded) {
        struct latent *latent = (struct latent *)means;
        latent->noise += traded_noise;
        latent->common.weight += traded_weight;
        latent->common.sharpness += traded_sharpness;
    }
    for (size_t i = 0; i < latent_count(kernel); i++)
        means[i] = fmin(fmax(means[i], -latent_bound), latent_bound);
    return means;
}

void kernel_fit(struct kernel *kernel, const double *rows, struct targets *targets)
{
    reserve_latents(kernel);
    size_t size = latent_count(kernel);
    AUTO_FREE double *means = prior_means(kernel, targets);
    double *latent = memcpy(kernel->latents, means, size * sizeof *latent);
    AUTO_FREE struct axis *axes = NEW(struct axis, kernel->axis_count);
    struct problem problem = {
        .kernel = kernel,
        .gradient = {.axis_count = kernel->axis_count, .axes = axes},
        .targets = targets,
        .latent_means = means,
        .slope_spread = slope_spread(&kernel->shear, targets->count),
    };
    set_parameters(&problem, latent);
    problem.posterior = kernel_condition(kernel, rows, targets, 0);
    nlopt_opt optimizer = nlopt_create(NLOPT_LD_LBFGS, (unsigned)size);
    nlopt_set_max_objective(optimizer, log_posterior, &problem);
    nlopt_set_lower_bounds1(optimizer, -latent_bound);
    nlopt_set_upper_bounds1(optimizer, latent_bound);
    nlopt_set_maxeval(optimizer, MOST_EVALUATIONS);
    nlopt_set_vector_storage(optimizer, MOST_EVALUATIONS);
    nlopt_set_ftol_abs(optimizer, tolerance);
    /* However it stops, it leaves a point that is as good as the start or better. */
    nlopt_optimize(optimizer, latent, &(double){0});
    set_parameters(&problem, latent);
    nlopt_destroy(optimizer);
    posterior_destroy(problem.posterior);
}
