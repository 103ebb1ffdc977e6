#include "core/model/standing.h"

#include "core/memory.h"

#include <gsl/gsl_statistics_double.h>

/* The weight of the objectives' sum beside their maximum, which alone cannot tell a point from one
 * that dominates it. */
static const double sum_weight = 0.05;

double standing_violation(const struct history *history, const struct observation *observation)
{
    double sum = 0;
    for (size_t i = 0; i < history->constraint_count; i++) {
        if (isnan(observation->excess[i]) && observation->state == TRIAL_COMPLETE)
            return INFINITY;
        sum += fmax(observation->excess[i], 0);
    }
    return sum;
}

bool standing_dominates(const struct history *history, const struct observation *a,
                        const struct observation *b)
{
    double violation = standing_violation(history, a), other = standing_violation(history, b);
    if (violation != other)
        return violation < other;
    bool better = false;
    for (size_t i = 0; i < history->objective_count; i++) {
        if (a->losses[i] > b->losses[i])
            return false;
        better |= a->losses[i] < b->losses[i];
    }
    return better;
}

double finite_quantile(const double *values, size_t count, double share)
{
    AUTO_FREE double *finite = NEW(double, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i]))
            finite[kept++] = values[i];
    return kept ? gsl_stats_select(finite, 1, kept, (size_t)(share * (double)(kept - 1) + 0.5))
                : NAN;
}

void standing_losses(const struct digest *digest, size_t objective, double *losses)
{
    bool any_pruned = false;
    for (size_t i = 0; i < digest->count; i++) {
        const struct observation *member = digest->members[i];
        double loss = member->losses[objective];
        losses[i] = member->state == TRIAL_COMPLETE && isfinite(loss) ? loss : INFINITY;
        any_pruned |= member->state == TRIAL_PRUNED;
    }
    if (!any_pruned)
        return;
    double floor = nextafter(finite_quantile(losses, digest->count, 0.5), INFINITY);
    for (size_t i = 0; i < digest->count; i++) {
        const struct observation *member = digest->members[i];
        if (member->state == TRIAL_PRUNED && isfinite(member->losses[objective]))
            losses[i] = fmax(member->losses[objective], floor);
    }
}

/* Chebyshev's scalarization, each objective scaled from its best value to its median. */
static void merge_objectives(const struct digest *digest, size_t objectives, struct random *random,
                             double *merged)
{
    AUTO_FREE double *losses = NEW(double, digest->count);
    AUTO_FREE double *sums = NEW(double, digest->count);
    for (size_t i = 0; i < digest->count; i++)
        merged[i] = 0;
    for (size_t objective = 0; objective < objectives; objective++) {
        standing_losses(digest, objective, losses);
        double best = finite_quantile(losses, digest->count, 0);
        double spread = finite_quantile(losses, digest->count, 0.5) - best;
        if (!(spread > 0))
            spread = finite_quantile(losses, digest->count, 1) - best;
        double weight = random_exponential(random) / (spread > 0 ? spread : 1);
        for (size_t i = 0; i < digest->count; i++) {
            double term = isfinite(losses[i]) ? weight * (losses[i] - best) : INFINITY;
            merged[i] = fmax(merged[i], term);
            sums[i] += term;
        }
    }
    for (size_t i = 0; i < digest->count; i++)
        merged[i] += sum_weight * sums[i];
}

static void demote_infeasible(const struct digest *digest, const struct history *history,
                              double *losses)
{
    AUTO_FREE double *violations = NEW(double, digest->count);
    for (size_t i = 0; i < digest->count; i++)
        violations[i] = standing_violation(history, digest->members[i]);
    double worst = finite_quantile(losses, digest->count, 1);
    double spread = worst - finite_quantile(losses, digest->count, 0);
    double largest = finite_quantile(violations, digest->count, 1);
    for (size_t i = 0; i < digest->count; i++)
        if (violations[i] > 0 && isfinite(losses[i]))
            losses[i] = isfinite(violations[i])
                            ? worst + (spread > 0 ? spread : 1) * (1 + violations[i] / largest)
                            : INFINITY;
}

void standing_merged(const struct digest *digest, const struct history *history,
                     struct random *random, double *losses)
{
    if (history->objective_count == 1)
        standing_losses(digest, 0, losses);
    else
        merge_objectives(digest, history->objective_count, random, losses);
    if (history->constraint_count)
        demote_infeasible(digest, history, losses);
}
