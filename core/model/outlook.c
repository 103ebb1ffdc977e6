/* A Gaussian process over the heights of all curves at all rungs. For each part of a height, the
 * covariance of two readings is that of their rungs times the likeness of their trials. */
#include "core/model/outlook.h"

#include "core/memory.h"
#include "core/model/ascend.h"
#include "core/model/likeness.h"

#include <assert.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

/* The lower rungs are thinned until the readings fit, at worst to two for each example. */
enum { MOST_READINGS = 2 * MOST_EXAMPLES, MOST_EVALUATIONS = 7 };

/* In trials. A restarted pruner must find the last fit among those that it replays. */
enum { LONGEST_WITHOUT_FIT = 512 };

/* The scale's prior is worth this many readings, that would put it at `usual_scale`. */
constexpr double scale_confidence = 1.2;
constexpr double usual_scale = 1.15;

/* Good trials, whose forecasts matter, are harder to foresee than the rest. */
constexpr double inflation = 1.5;

/* Errors are taken to be logistic: far misses are more common than a Gaussian has them. */
constexpr double logistic_rate = 1.7;

constexpr double trait_bound = 4;
constexpr double tolerance = 0.1;
constexpr double nudge = 1e-5;

struct outlook {
    struct ladder ladder;
    struct drift drift;
    struct likeness *likeness;
    double alike[MOST_EXAMPLES][MOST_EXAMPLES][PARTS];
    struct reading readings[MOST_READINGS];
    size_t owners[MOST_READINGS]; /* the example that each is of */
    size_t count;
    double factor[MOST_READINGS * MOST_READINGS]; /* L, where L L' is their covariance */
    double whitened[MOST_READINGS];               /* inverse(L) times their heights */
    double misfit;                                /* the squared length of that */
};

static double covariance(const struct outlook *outlook, size_t rung, size_t other,
                         const double *alike)
{
    double sum = 0;
    for (size_t part = 0; part < PARTS; part++)
        sum += outlook->drift.covariances[rung][other][part] * alike[part];
    return sum;
}

static double own_covariance(const struct outlook *outlook, size_t rung, size_t other)
{
    return covariance(outlook, rung, other, (const double[PARTS]){1, 1, 1, 1});
}

static double likeliest_scale(double misfit, size_t count)
{
    return (misfit + scale_confidence * usual_scale) / ((double)count + scale_confidence);
}

/* Factors a covariance in place, and whitens values by it. */
static void whiten(double *matrix, double *values, size_t count)
{
    gsl_matrix_view view = gsl_matrix_view_array(matrix, count, count);
    int status = gsl_linalg_cholesky_decomp1(&view.matrix);
    assert(status == 0);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, (int)count, matrix,
                (int)count, values, 1);
}

/* Takes each curve's last reading, and those at every `stride`th rung, if there is room. */
static bool take_readings(struct outlook *outlook, const struct examples *examples, size_t stride)
{
    outlook->count = 0;
    for (size_t i = 0; i < examples->count; i++) {
        struct reading readings[MOST_RUNGS];
        size_t count = ladder_read(&outlook->ladder, examples->curves[i],
                                   i < examples->finisher_count, readings);
        for (size_t k = 0; k < count; k++) {
            if (k + 1 < count && readings[k].rung % stride)
                continue;
            if (outlook->count == MOST_READINGS)
                return false;
            outlook->owners[outlook->count] = i;
            outlook->readings[outlook->count++] = readings[k];
        }
    }
    return true;
}

static struct outlook *gather(const struct examples *examples, size_t objective)
{
    struct outlook *outlook = xmalloc(sizeof *outlook);
    outlook->ladder = ladder_of(examples, objective);
    outlook->likeness = likeness_create(examples);
    for (size_t i = 0; i < examples->count; i++) {
        likeness_to(outlook->likeness, examples->curves[i]->unit, outlook->alike[i]);
        outlook->alike[i][i][PART_CHANCE] = 1;
    }
    for (size_t stride = 1; !take_readings(outlook, examples, stride);)
        stride++;
    return outlook;
}

static void condition(struct outlook *outlook, const double *traits)
{
    const struct reading *readings = outlook->readings;
    size_t count = outlook->count;
    drift_set(&outlook->drift, &outlook->ladder, traits);
    for (size_t a = 0; a < count; a++) {
        outlook->whitened[a] = readings[a].height;
        for (size_t b = 0; b <= a; b++)
            outlook->factor[a * count + b] =
                covariance(outlook, readings[a].rung, readings[b].rung,
                           outlook->alike[outlook->owners[a]][outlook->owners[b]]);
    }
    whiten(outlook->factor, outlook->whitened, count);
    outlook->misfit = cblas_ddot((int)count, outlook->whitened, 1, outlook->whitened, 1);
}

struct outlook *outlook_create(const struct examples *examples, size_t objective,
                               const double *traits)
{
    struct outlook *outlook = gather(examples, objective);
    condition(outlook, traits);
    return outlook;
}

void outlook_destroy(struct outlook *outlook)
{
    if (!outlook)
        return;
    likeness_destroy(outlook->likeness);
    free(outlook);
}

/* Adds the likelihood's derivatives by the drift's covariances. It uses up the conditioning. */
static void add_sensitivities(struct outlook *outlook, struct drift *slopes)
{
    size_t count = outlook->count;
    double *weights = outlook->whitened, scale = likeliest_scale(outlook->misfit, count);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, (int)count, outlook->factor,
                (int)count, weights, 1);
    gsl_matrix_view inverse = gsl_matrix_view_array(outlook->factor, count, count);
    gsl_linalg_cholesky_invert(&inverse.matrix);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b <= a; b++) {
            double slope = weights[a] * weights[b] / scale - outlook->factor[a * count + b];
            const double *alike = outlook->alike[outlook->owners[a]][outlook->owners[b]];
            double *sums =
                slopes->covariances[outlook->readings[a].rung][outlook->readings[b].rung];
            for (size_t part = 0; part < PARTS; part++)
                sums[part] += (a == b ? slope / 2 : slope) * alike[part];
        }
    }
}

/* The drift is small and cheap to set, so its own derivative is taken by a difference. */
static double slope_by_trait(const struct outlook *outlook, const struct drift *slopes,
                             const double *traits, size_t index)
{
    double nudged[TRAITS], sum = 0;
    memcpy(nudged, traits, sizeof nudged);
    nudged[index] += nudge;
    struct drift moved;
    drift_set(&moved, &outlook->ladder, nudged);
    for (size_t a = 0; a <= outlook->ladder.top; a++)
        for (size_t b = 0; b <= outlook->ladder.top; b++)
            for (size_t part = 0; part < PARTS; part++)
                sum += slopes->covariances[a][b][part] *
                       (moved.covariances[a][b][part] - outlook->drift.covariances[a][b][part]);
    return sum / nudge;
}

static double log_posterior(unsigned size, const double *traits, double *gradient, void *data)
{
    struct outlook *outlook = data;
    size_t count = outlook->count;
    condition(outlook, traits);
    double value =
        -((double)count + scale_confidence) / 2 * log(likeliest_scale(outlook->misfit, count));
    for (size_t i = 0; i < count; i++)
        value -= log(outlook->factor[i * count + i]);
    struct drift slopes = {};
    add_sensitivities(outlook, &slopes);
    for (size_t i = 0; i < size; i++) {
        value -= traits[i] * traits[i] / 2;
        gradient[i] = slope_by_trait(outlook, &slopes, traits, i) - traits[i];
    }
    return value;
}

size_t outlook_last_fit(size_t trials)
{
    size_t grain = 1;
    while (8 * grain <= trials && grain < LONGEST_WITHOUT_FIT)
        grain *= 2;
    return trials / grain * grain;
}

void outlook_fit(const struct examples *examples, size_t objective, double *traits)
{
    struct outlook *outlook = gather(examples, objective);
    memset(traits, 0, TRAITS * sizeof *traits);
    ascend(
        &(struct ascent){log_posterior, outlook, TRAITS, MOST_EVALUATIONS, trait_bound, tolerance},
        traits);
    outlook_destroy(outlook);
}

/* Given the examples, a trial's readings and its end are jointly Gaussian. Whitening turns each
 * into its surprise, given those before it. With a height of 0 for the end, the last surprise tells
 * how far above 0 the end is expected. `own` has room for that last reading. */
static struct forecast foresee(const struct outlook *outlook, const double *unit,
                               struct reading *own, size_t seen)
{
    size_t count = seen + 1, known = outlook->count;
    own[seen] = (struct reading){outlook->ladder.top, 0};
    double alike[MOST_EXAMPLES][PARTS], cross[MOST_RUNGS][MOST_READINGS];
    double joint[MOST_RUNGS * MOST_RUNGS], surprises[MOST_RUNGS];
    likeness_to(outlook->likeness, unit, alike);
    for (size_t a = 0; a < count; a++) {
        for (size_t i = 0; i < known; i++)
            cross[a][i] = covariance(outlook, own[a].rung, outlook->readings[i].rung,
                                     alike[outlook->owners[i]]);
        cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, (int)known,
                    outlook->factor, (int)known, cross[a], 1);
        surprises[a] = own[a].height - cblas_ddot((int)known, cross[a], 1, outlook->whitened, 1);
        for (size_t b = 0; b <= a; b++)
            joint[a * count + b] = own_covariance(outlook, own[a].rung, own[b].rung) -
                                   cblas_ddot((int)known, cross[a], 1, cross[b], 1);
    }
    whiten(joint, surprises, count);
    double deviation = joint[count * count - 1];
    double scale = inflation * likeliest_scale(outlook->misfit, known);
    return (struct forecast){-surprises[seen] * deviation, deviation * sqrt(scale)};
}

struct forecast outlook_of_point(const struct outlook *outlook, const double *unit)
{
    return foresee(outlook, unit, &(struct reading){}, 0);
}

struct forecast outlook_of_curve(const struct outlook *outlook, const struct curve *curve)
{
    struct reading own[MOST_RUNGS];
    return foresee(outlook, curve->unit, own, ladder_read(&outlook->ladder, curve, false, own));
}

const struct ladder *outlook_ladder(const struct outlook *outlook)
{
    return &outlook->ladder;
}

double outlook_loss(const struct outlook *outlook, struct forecast forecast)
{
    return rung_loss(&outlook->ladder.rungs[outlook->ladder.top], forecast.mean);
}

double outlook_log_promise(const struct outlook *outlook, struct forecast forecast, double loss)
{
    const double far = 30;
    double height = rung_height(&outlook->ladder.rungs[outlook->ladder.top], loss);
    double unit = forecast.deviation / logistic_rate, lead = (height - forecast.mean) / unit;
    return log(unit) + (lead < -far ? lead : log(lead > far ? lead : log1p(exp(lead))));
}
