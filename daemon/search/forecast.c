/* Every finisher is an example of what a deficit at this step came to in the end. A small Gaussian
 * process regresses the final deficit on the present one, on its recent change and on the
 * parameters. Its prior barely trusts early results, so confidence has to come from the study's own
 * curves: where they mislead, the slope comes out flat or negative, and surprises widen the error.
 *
 * Deficits are measured against those that are usual at their step, and grow only logarithmically
 * beyond that. So the objective's scale and offset do not matter, nor do a few diverged runs. */
#include "daemon/search/forecast.h"

#include <float.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_sort.h>
#include <math.h>

enum { MOST_EXAMPLES = MOST_FINISHERS + 1 };

/* A deficit is linear up to about this share of the usual one, and its logarithm is capped. */
static const double linear_share = 0.6, largest_deficit = 6;

/* Nothing smaller than this share of the rival's own progress is a usual deficit. */
static const double least_usual = 0.005;

/* With fewer finishers, the running trial's own deficit helps to say what is usual. */
enum { FEW_FINISHERS = 3 };

enum { DEFICIT, CHANGE, EXCESS, FEATURES };
static const double excess_from = 3.5;

static const struct {
    double mean, deviation;
} prior_weights[FEATURES] = {
    [DEFICIT] = {0.5, 1},
    [CHANGE] = {-0.6, 0.25}, /* a deficit that has only just grown is mostly noise */
    [EXCESS] = {2.5, 1},     /* one far beyond the usual is not, even if the usual ones are */
};

/* How much the parameters add to the outcome, to the deficit's weight, and how much is chance. */
static const double local_offset = 0.7, local_weight = 0.3, noise = 0.2;

/* The prior's idea of the error counts for this many examples. */
static const double prior_examples = 2;

/* Squared distances: across the whole range of all ordered parameters, and between categories. */
static const double ordered_distance = 4, category_distance = 0.25;

/* The finishers, and last the running trial. */
struct examples {
    const struct curve *curves[MOST_EXAMPLES];
    double features[MOST_EXAMPLES][FEATURES], outcomes[MOST_EXAMPLES];
    size_t count;
};

static double usual_size(const double *deficits, size_t count)
{
    double sizes[MOST_EXAMPLES];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (deficits[i] != 0 && isfinite(deficits[i]))
            sizes[kept++] = fabs(deficits[i]);
    gsl_sort(sizes, 1, kept);
    return kept ? sqrt(sizes[(kept - 1) / 2]) * sqrt(sizes[kept / 2]) : DBL_MIN;
}

static double compress(double deficit, double usual)
{
    double compressed = isnan(deficit) ? 0 : asinh(deficit / usual / linear_share);
    return fmax(fmin(compressed, largest_deficit), -largest_deficit);
}

static void measure(struct examples *examples, const struct curve *rival, size_t objective,
                    double step)
{
    size_t count = examples->count;
    double earlier_step = fmax(step / 2, curve_first_step(examples->curves[count - 1]));
    double rival_now = curve_steady_at(rival, objective, step);
    double rival_earlier = curve_steady_at(rival, objective, earlier_step);
    double now[MOST_EXAMPLES] = {0}, earlier[MOST_EXAMPLES], final[MOST_EXAMPLES] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct curve *curve = examples->curves[i];
        now[i] = curve_steady_at(curve, objective, step) - rival_now;
        earlier[i] = curve_steady_at(curve, objective, earlier_step) - rival_earlier;
        if (i + 1 < count)
            final[i] = curve_last_loss(curve, objective) - curve_last_loss(rival, objective);
    }
    double progress = curve_at(rival, objective, -INFINITY) - curve_last_loss(rival, objective);
    double usual_now = fmax(usual_size(now, count - (count > FEW_FINISHERS)),
                            isfinite(progress) ? least_usual * progress : 0);
    double usual_final = usual_size(final, count);
    for (size_t i = 0; i < count; i++) {
        double *features = examples->features[i];
        features[DEFICIT] = compress(now[i], usual_now);
        features[CHANGE] = features[DEFICIT] - compress(earlier[i], usual_now);
        features[EXCESS] = fmax(features[DEFICIT] - excess_from, 0);
        examples->outcomes[i] = compress(final[i], usual_final);
    }
}

/* An inactive parameter is taken to be in the middle of its range, or a category of its own. */
static double similarity(const struct space *space, const double *a, const double *b)
{
    double distance = 0;
    for (size_t i = 0; i < space->count; i++) {
        if (parameter_is_ordered(&space->parameters[i])) {
            double gap = (isnan(a[i]) ? 0.5 : a[i]) - (isnan(b[i]) ? 0.5 : b[i]);
            distance += ordered_distance * gap * gap / (double)space->count;
        } else if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i]))) {
            distance += category_distance;
        }
    }
    return exp(-distance);
}

static double square(double x)
{
    return x * x;
}

static double covariance(const struct examples *examples, const struct space *space, size_t i,
                         size_t j)
{
    const double *a = examples->features[i], *b = examples->features[j];
    double sum = (square(local_offset) + square(local_weight) * a[DEFICIT] * b[DEFICIT]) *
                 similarity(space, examples->curves[i]->unit, examples->curves[j]->unit);
    for (size_t k = 0; k < FEATURES; k++)
        sum += square(prior_weights[k].deviation) * a[k] * b[k];
    return i == j ? sum + square(noise) : sum;
}

/* Whitening turns each outcome into its surprise, given the outcomes before it. The running
 * trial's is set to 0, a tie with the rival, so its surprise is how unlikely that is. */
static double surprise_at_tie(const struct examples *examples, const struct space *space)
{
    size_t count = examples->count, finishers = count - 1;
    double covariances[MOST_EXAMPLES * MOST_EXAMPLES], surprises[MOST_EXAMPLES];
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++)
            covariances[i * count + j] = covariances[j * count + i] =
                covariance(examples, space, i, j);
        surprises[i] = examples->outcomes[i];
        for (size_t k = 0; k < FEATURES; k++)
            surprises[i] -= prior_weights[k].mean * examples->features[i][k];
    }
    gsl_matrix_view factor = gsl_matrix_view_array(covariances, count, count);
    gsl_vector_view whitened = gsl_vector_view_array(surprises, count);
    gsl_linalg_cholesky_decomp1(&factor.matrix);
    gsl_blas_dtrsv(CblasLower, CblasNoTrans, CblasNonUnit, &factor.matrix, &whitened.vector);

    /* The rival's own deficit is 0 by definition, so it is no example of the error. */
    double squares = prior_examples;
    for (size_t i = 0; i < finishers; i++)
        squares += square(surprises[i]);
    return surprises[finishers] / sqrt(squares / (prior_examples + (double)finishers - 1));
}

double forecast_deficit(const struct precedents *precedents, const struct curve *curve,
                        const struct curve *rival, size_t objective)
{
    double step = curve_last_step(curve);
    struct examples examples = {0};
    for (size_t i = 0; i < precedents->finishers.count; i++)
        if (curve_covers(precedents->finishers.items[i], step))
            examples.curves[examples.count++] = precedents->finishers.items[i];
    examples.curves[examples.count++] = curve;
    measure(&examples, rival, objective, step);
    return -surprise_at_tie(&examples, precedents->spec->space);
}
