/* Importance is the Shapley effect: a parameter's own share of the objective's variance over the
 * whole space, plus an equal part of each interaction that it is in. It is measured on a model
 * fitted to the trials, at evenly drawn points, so it does not depend on where the sampler went. */
#include "core/memory.h"
#include "daemon/search/advice.h"
#include "daemon/search/boost.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <string.h>

enum {
    LEAST_RESULTS = 10,
    /* The first trials of a study are spread over the space; later ones crowd near the best. */
    SPREAD_RESULTS = 15,
    PREDICTIONS = 60000,
};

/* A loss this many times further from the best than is usual is a run that diverged. Left as it
 * is, one such run would be all the variance, so it counts as the worst of the others. */
static const double diverged = 20;

struct results {
    const double **points;
    double *losses;
    size_t count;
};

static double quantile(const double *values, size_t count, double share)
{
    AUTO_FREE double *sorted = xmemdup(values, count * sizeof *values);
    gsl_sort(sorted, 1, count);
    return gsl_stats_quantile_from_sorted_data(sorted, 1, count, share);
}

static void gather(struct results *results, const struct history *history, size_t objective,
                   enum trial_state state, double least_loss)
{
    for (size_t i = 0; i < history->count; i++) {
        const struct observation *observation = &history->observations[i];
        if (observation->state != state || !isfinite(observation->losses[objective]))
            continue;
        results->points[results->count] = observation->point;
        results->losses[results->count++] = fmax(observation->losses[objective], least_loss);
    }
}

/* Caps, centres and scales the losses. False if they are all the same. */
static bool standardize(double *losses, size_t count)
{
    double best = gsl_stats_min(losses, 1, count);
    double early = quantile(losses, count < SPREAD_RESULTS ? count : SPREAD_RESULTS, 0.5);
    double usual = fmax(early, quantile(losses, count, 0.75)) - best;
    double range = 0;
    for (size_t i = 0; i < count; i++)
        if (usual == 0 || losses[i] - best <= diverged * usual)
            range = fmax(range, losses[i] - best);
    if (range == 0)
        return false;
    for (size_t i = 0; i < count; i++)
        losses[i] = fmin((losses[i] - best) / range, 1);
    double mean = gsl_stats_mean(losses, 1, count);
    for (size_t i = 0; i < count; i++)
        losses[i] -= mean;
    return true;
}

static double predict(const struct boost *model, const struct space *space, const double *unit)
{
    AUTO_FREE double *point = NEW(double, space->count);
    AUTO_FREE uint8_t *codes = NEW(uint8_t, space->count);
    space_from_unit(space, unit, point);
    boost_encode(model, point, codes);
    return boost_predict(model, codes);
}

/* Goda's estimator: walk from one random point to another, a parameter at a time in random order,
 * and credit each with what it adds to the squared distance from the first value. */
static void add_walks(const struct boost *model, const struct space *space, gsl_rng *random,
                      double *effects)
{
    AUTO_FREE double *unit = NEW(double, space->count);
    AUTO_FREE size_t *order = NEW(size_t, space->count);
    for (size_t i = 0; i < space->count; i++) {
        unit[i] = gsl_rng_uniform(random);
        order[i] = i;
    }
    double value = predict(model, space, unit);
    for (size_t walk = 0; walk <= PREDICTIONS / space->count; walk++) {
        gsl_ran_shuffle(random, order, space->count, sizeof *order);
        double start = value;
        for (size_t i = 0; i < space->count; i++) {
            unit[order[i]] = gsl_rng_uniform(random);
            double before = value - start;
            value = predict(model, space, unit);
            effects[order[i]] += (value - start) * (value - start) - before * before;
        }
    }
}

static bool normalize(double *shares, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        shares[i] = fmax(shares[i], 0);
        total += shares[i];
    }
    for (size_t i = 0; total > 0 && i < count; i++)
        shares[i] /= total;
    return total > 0;
}

bool importance_compute(const struct history *history, size_t objective, double *shares,
                        struct error *error)
{
    const struct space *space = history->space;
    AUTO_FREE const double **points = NEW(const double *, history->count);
    AUTO_FREE double *losses = NEW(double, history->count);
    struct results results = {points, losses, 0};
    gather(&results, history, objective, TRIAL_COMPLETE, -INFINITY);
    /* Pruned trials are most of what is known about the bad regions, but none counts as good. */
    gather(&results, history, objective, TRIAL_PRUNED,
           results.count ? quantile(losses, results.count, 0.5) : -INFINITY);
    if (results.count < LEAST_RESULTS)
        return fail_as(error, ERROR_CONFLICT,
                       "importance needs %d trials with a result, and there are %zu", LEAST_RESULTS,
                       results.count);

    memset(shares, 0, space->count * sizeof *shares);
    if (standardize(losses, results.count)) {
        gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
        struct boost *model = boost_fit(space, points, losses, results.count, random);
        add_walks(model, space, random, shares);
        boost_destroy(model);
        gsl_rng_free(random);
    }
    return normalize(shares, space->count) ||
           fail_as(error, ERROR_CONFLICT, "no parameter has made a difference to the %zu results",
                   results.count);
}
