/* Some latent variables are common to all axes, so that what a few axes show carries over to the
 * rest. The figures were fitted to how fast searches went, on recorded training runs. */
#include "gp/prior.h"

#include "core/memory.h"

#include <math.h>

/* Those of relevance and weight are sums over the axes. */
struct medians {
    double relevance, weight, sharpness, noise;
};

/* A lone loss is modelled for its best point, where detail counts. A front or a bound runs far
 * across the space, so there the broad shape counts: smooth effects that mostly add up. */
static const struct medians lone = {17, 3.5, 1.4, 0.008};
static const struct medians traded = {1.6, 30, 0.7, 0.0003};

/* The other medians, and the deviations of each parameter's logarithm. `linked` ties an axis's
 * weight to its relevance. */
constexpr double relevance_own = 1.2;
constexpr double relevance_common = 0.45;
constexpr double weight_own = 0.4;
constexpr double weight_linked = 0.6;
constexpr double weight_common = 1.4;
constexpr double sharpness_own = 0.45;
constexpr double sharpness_common = 0.9;
constexpr double roughness = 0.002;
constexpr double roughness_own = 0.5;
constexpr double roughness_common = 2;
constexpr double noise_spread = 1.6;
constexpr double bend = 0.6;
constexpr double bend_spread = 3;
constexpr double offset = 0.04;

/* The deviation of a shear's slopes among this many axes, once there are well over this many
 * trials. It falls as a power of the number of axes. A cubic term gives them heavy tails, since
 * most pairs of parameters do not trade off at all. */
constexpr double shear_spread = 0.15;
constexpr double shear_axes = 5;
constexpr double shear_decay = 0.75;
constexpr double shear_trials = 30;
constexpr double shear_tail = 0.2;

/* What a head start leaves to be found is mostly detail, which is rougher and noisier. */
constexpr double detail_relevance = 3.8;
constexpr double detail_weight = -1;
constexpr double detail_sharpness = -1.1;
constexpr double detail_noise = 1.5;

/* The optimizer sees this as an array. After it come the shear's, row by row. */
struct latent {
    double noise, bend;
    struct axis common;
    struct axis own[];
};

static size_t first_shear_latent(const struct kernel *kernel)
{
    return (sizeof(struct latent) + kernel->axis_count * sizeof(struct axis)) / sizeof(double);
}

size_t prior_latent_count(const struct kernel *kernel)
{
    return first_shear_latent(kernel) + kernel->shear.count * kernel->shear.count;
}

void prior_expect_detail(struct kernel *kernel, double share)
{
    if (!kernel->latent_means)
        kernel->latent_means = NEW(double, prior_latent_count(kernel));
    struct latent *means = (struct latent *)kernel->latent_means;
    means->common.relevance += share * detail_relevance;
    means->common.weight += share * detail_weight;
    means->common.sharpness += share * detail_sharpness;
    means->noise += share * detail_noise;
}

void prior_inherit(struct kernel *kernel, const struct kernel *earlier, double share)
{
    prior_expect_detail(kernel, share);
    for (size_t i = 0; i < prior_latent_count(kernel); i++)
        kernel->latent_means[i] += share * earlier->latents[i];
}

double *prior_means(const struct kernel *kernel, double heredity)
{
    double *means = NEW(double, prior_latent_count(kernel));
    for (size_t i = 0; kernel->latent_means && i < prior_latent_count(kernel); i++)
        means[i] = kernel->latent_means[i] * heredity;
    return means;
}

static double slope_spread(const struct shear *shear, size_t trials)
{
    return shear_spread * pow(shear_axes / fmax((double)shear->count, 1), shear_decay) /
           hypot(1, shear_trials / (double)trials);
}

static void set_slopes(struct shear *shear, const double *latent, double spread)
{
    for (size_t j = 0; j < shear->count; j++)
        for (size_t k = 0; k < shear->count; k++, latent++)
            shear->slopes[j][k] =
                j == k ? 0 : spread * *latent * (1 + shear_tail * *latent * *latent);
}

void prior_set_parameters(struct kernel *kernel, const struct targets *targets,
                          const double *latents)
{
    const struct medians *medians = targets->is_traded ? &traded : &lone;
    const struct latent *latent = (const struct latent *)latents;
    double axes = (double)kernel->axis_count;
    const struct axis *common = &latent->common;
    for (size_t j = 0; j < kernel->axis_count; j++) {
        const struct axis *own = &latent->own[j];
        kernel->axes[j] = (struct axis){
            exp(relevance_own * own->relevance + relevance_common * common->relevance) *
                medians->relevance / axes,
            exp(weight_own * own->weight + weight_linked * own->relevance +
                weight_common * common->weight) *
                medians->weight / axes,
            exp(sharpness_own * own->sharpness + sharpness_common * common->sharpness) *
                medians->sharpness,
            exp(roughness_own * own->roughness + roughness_common * common->roughness) * roughness,
        };
    }
    kernel->noise = medians->noise * exp(noise_spread * latent->noise);
    kernel->offset = offset;
    kernel->bend = bend + bend_spread * latent->bend;
    set_slopes(&kernel->shear, latents + first_shear_latent(kernel),
               slope_spread(&kernel->shear, targets->count));
}

static void pull_back_slopes(const struct shear *by_slopes, size_t count, const double *latent,
                             double spread, double *gradient)
{
    for (size_t j = 0; j < count; j++) {
        for (size_t k = 0; k < count; k++, latent++) {
            double stretch = spread * (1 + 3 * shear_tail * *latent * *latent);
            *gradient++ = j == k ? 0 : stretch * by_slopes->slopes[j][k];
        }
    }
}

static void pull_back_axes(const struct kernel *gradient, struct latent *latent)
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

void prior_pull_back(const struct kernel *kernel, const struct kernel *by_parameters, size_t trials,
                     const double *latents, double *gradient)
{
    size_t first = first_shear_latent(kernel);
    pull_back_axes(by_parameters, (struct latent *)gradient);
    pull_back_slopes(&by_parameters->shear, kernel->shear.count, latents + first,
                     slope_spread(&kernel->shear, trials), gradient + first);
}
