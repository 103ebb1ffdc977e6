/* After the half-rank warp of Google's Vizier. */
#include "core/model/warp.h"

#include "core/memory.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

/* The share of the finite losses that keep their shape. */
constexpr double pivot = 0.7;

/* The deviation of the others' Gaussian, as a share of the spread of those. */
constexpr double upper = 0.85;

constexpr double least_deviation = 1e-9;
constexpr double least_bend = 1e-9;

struct moments standardize(double *values, size_t count)
{
    double mean = 0, variance = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        variance += (values[i] - mean) * (values[i] - mean) / (double)count;
    double deviation = sqrt(variance) > least_deviation ? sqrt(variance) : 1;
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] - mean) / deviation;
    return (struct moments){mean, deviation};
}

void warp_rank(double *losses, size_t count, double kept)
{
    AUTO_FREE size_t *order = NEW(size_t, count);
    gsl_sort_index(order, losses, 1, count);
    size_t finite = count, better = 0;
    while (finite && isinf(losses[order[finite - 1]]))
        finite--;
    double last = losses[order[(size_t)(pivot * (double)finite)]];
    for (size_t i = 0; i < finite && losses[order[i]] <= kept; i++)
        last = fmax(last, losses[order[i]]);
    /* Halved first, so that the widest range of doubles cannot overflow. */
    double range = last / 2 - losses[order[0]] / 2;
    for (; better < finite && losses[order[better]] <= last; better++) {
        double *loss = &losses[order[better]];
        *loss = range > 0 ? (*loss / 2 - last / 2) / range : 0;
    }
    for (size_t first = better, end = first; first < count; first = end) {
        while (end < count && losses[order[end]] == losses[order[first]])
            end++;
        double share = ((double)(first + end) / 2 - (double)better) / (double)(count - better);
        double quantile = gsl_cdf_ugaussian_Pinv(0.5 + share / 2);
        for (size_t i = first; i < end; i++)
            losses[order[i]] = quantile;
    }
}

static double not_zero(double bend)
{
    return fabs(bend) < least_bend ? least_bend : bend;
}

double warp_unbend(double share, double bend)
{
    bend = not_zero(bend);
    double within = fmin(fmax(share, 0), 1), rise = expm1(bend * within);
    return (rise + bend * (rise + 1) * (share - within)) / expm1(bend);
}

double warp_bend(const double *ranked, size_t count, double bend, double *warped)
{
    bend = not_zero(bend);
    double growth = expm1(bend), log_first_slope = log(growth / bend);
    double log_jacobian = 0, squares = 0, better = 0;
    for (size_t i = 0; i < count; i++) {
        if (ranked[i] > 0)
            continue;
        double logarithm = log1p(growth * (ranked[i] + 1));
        warped[i] = logarithm / bend - 1;
        squares += warped[i] * warped[i];
        better++;
        /* The best anchors the warp. Its own slope would favour ever sharper bends. */
        if (ranked[i] > -1)
            log_jacobian += log_first_slope - logarithm;
    }
    double spread = upper * (squares > least_deviation ? sqrt(squares / better) : 1);
    for (size_t i = 0; i < count; i++)
        if (ranked[i] > 0)
            warped[i] = spread * ranked[i];
    return log_jacobian + ((double)count - better) * log(spread) -
           (double)(count - 1) * log(standardize(warped, count).deviation);
}
