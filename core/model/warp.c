/* The better half keeps its shape, since that is where the optimum is to be found. The worse half
 * keeps only its order, and becomes the other side of a Gaussian (Vizier's half-rank warp). */
#include "core/model/warp.h"

#include "core/memory.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

double standardize(double *values, size_t count)
{
    double mean = gsl_stats_mean(values, 1, count);
    double deviation = gsl_stats_sd_with_fixed_mean(values, 1, count, mean);
    if (!(deviation > 0))
        deviation = 1;
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] - mean) / deviation;
    return -mean / deviation;
}

void warp_losses(double *losses, size_t count)
{
    AUTO_FREE size_t *order = NEW(size_t, count);
    gsl_sort_index(order, losses, 1, count);
    size_t finite = count;
    while (finite && isinf(losses[order[finite - 1]]))
        finite--;
    double best = finite ? losses[order[0]] : 0, median = finite ? losses[order[finite / 2]] : 0;

    size_t better = 0;
    double squares = 0;
    for (; better < finite && losses[order[better]] <= median; better++) {
        double *loss = &losses[order[better]];
        /* Halved first, so that the widest range of doubles cannot overflow. */
        *loss = median > best ? (*loss / 2 - median / 2) / (median / 2 - best / 2) : 0;
        squares += *loss * *loss;
    }
    double spread = squares > 0 ? sqrt(squares / (double)better) : 1;
    for (size_t first = better, end = first; first < count; first = end) {
        while (end < count && losses[order[end]] == losses[order[first]])
            end++;
        double share = ((double)(first + end) / 2 - (double)better) / (double)(count - better);
        double value = spread * gsl_cdf_ugaussian_Pinv(0.5 + share / 2);
        for (size_t i = first; i < end; i++)
            losses[order[i]] = value;
    }
    standardize(losses, count);
}
