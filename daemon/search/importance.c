/* Importance is the Shapley effect: a parameter's own share of the objective's variance over the
 * whole space, plus an equal part of each interaction that it is in. It is measured on a Gaussian
 * process, at evenly drawn points, so it does not depend on where the sampler went. */
#include "core/memory.h"
#include "core/model/random.h"
#include "daemon/search/advice.h"
#include "daemon/search/landscape.h"

#include <string.h>

enum { MOST_FITTED = 500, MOST_PREDICTIONS = 100000 };

/* Kernel terms for one pass of the fit, and for all predictions: wide spaces get fewer of each. */
constexpr double fit_work = 8e6;
constexpr double prediction_work = 4e8;

/* Goda's estimator: walk from one random point to another, a parameter at a time in random order,
 * and credit each with what it adds to the squared distance from the first value. */
static void add_walks(const struct landscape *landscape, size_t width, size_t walks,
                      double *effects)
{
    struct random random = random_stream(0, 0);
    AUTO_FREE double *unit = NEW(double, width);
    AUTO_FREE size_t *order = NEW(size_t, width);
    for (size_t i = 0; i < width; i++) {
        unit[i] = random_unit(&random);
        order[i] = i;
    }
    double value = landscape_at(landscape, unit, nullptr);
    for (size_t walk = 0; walk < walks; walk++) {
        double start = value;
        for (size_t i = 0; i < width; i++) {
            size_t drawn = i + random_below(&random, width - i), parameter = order[drawn];
            order[drawn] = order[i];
            order[i] = parameter;
            unit[parameter] = random_unit(&random);
            double before = value - start;
            value = landscape_at(landscape, unit, nullptr);
            effects[parameter] += (value - start) * (value - start) - before * before;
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
                        bool *may_be_chance, struct error *error)
{
    size_t width = history->space->count;
    double fitted = fmin(MOST_FITTED, sqrt(fit_work / (double)width));
    struct landscape *landscape =
        landscape_fit(history, objective, (size_t)fitted, CLIFFS_KEPT, error);
    if (!landscape)
        return fail_within(error, "importance");
    double predictions = fmin(MOST_PREDICTIONS, prediction_work / (double)width / fitted);
    memset(shares, 0, width * sizeof *shares);
    add_walks(landscape, width, 1 + (size_t)predictions / width, shares);
    *may_be_chance = landscape_lead_over_noise(landscape) < 0;
    landscape_destroy(landscape);
    return normalize(shares, width) ||
           fail_as(error, ERROR_CONFLICT, "importance: the results differ only by chance");
}
