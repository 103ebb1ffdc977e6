#include "core/model/standing.h"

#include "core/memory.h"
#include "core/model/question.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <sys/param.h>

/* Without a forecast, a pruned trial is worse than this share of the complete trials, at least. */
constexpr double pruned_floor = 0.8;

constexpr double usual_share = 0.75;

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
    return losses_dominate(a->losses, b->losses, history->objective_count);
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
    double floor = nextafter(finite_quantile(losses, digest->count, pruned_floor), INFINITY);
    for (size_t i = 0; i < digest->count; i++) {
        const struct observation *member = digest->members[i];
        if (prospects_cover(digest->prospects, member))
            losses[i] = prospects_loss(digest->prospects, member);
        else if (member->state == TRIAL_PRUNED && isfinite(member->losses[objective]))
            losses[i] = fmax(member->losses[objective], floor);
    }
}

/* A row of objectives for each member, each scaled from its best value to a usual one. */
static double *scaled_losses(const struct digest *digest, size_t objectives)
{
    double *rows = NEW(double, digest->count *objectives);
    AUTO_FREE double *losses = NEW(double, digest->count);
    for (size_t k = 0; k < objectives; k++) {
        standing_losses(digest, k, losses);
        double best = finite_quantile(losses, digest->count, 0);
        double spread = finite_quantile(losses, digest->count, usual_share) / 2 - best / 2;
        for (size_t i = 0; i < digest->count; i++)
            rows[i * objectives + k] = isinf(losses[i])
                                           ? INFINITY
                                           : (losses[i] / 2 - best / 2) / (spread > 0 ? spread : 1);
    }
    return rows;
}

/* How far a row would have to move, in all objectives at once, for another to just dominate it:
 * positive if it is dominated, and the more negative the more the front would lose without it.
 * The ends of the front come first of all, as only from there can it be made longer. */
static double shortfall(const double *rows, size_t count, size_t objectives, size_t index)
{
    const double *own = rows + index * objectives;
    double worst = -1;
    for (size_t k = 0; k < objectives; k++)
        if (isinf(own[k]))
            return INFINITY;
    for (size_t i = 0; i < count; i++) {
        double lead = INFINITY;
        for (size_t k = 0; k < objectives; k++)
            lead = MIN(lead, own[k] - rows[i * objectives + k]);
        worst = i == index ? worst : MAX(worst, lead);
    }
    for (size_t k = 0; k < objectives; k++)
        if (own[k] == 0 && worst < 0)
            return worst - 1;
    return worst;
}

/* All that share the best value of one objective fall short by 0, however bad their others are.
 * If that is most of the trials, the others must tell them apart. */
static void break_ties(const double *rows, size_t count, size_t objectives, double *shortfalls)
{
    size_t tied = 0;
    for (size_t i = 0; i < count; i++)
        tied += shortfalls[i] == 0;
    for (size_t i = 0; 2 * tied > count && i < count; i++)
        if (shortfalls[i] == 0)
            shortfalls[i] = gsl_stats_mean(rows + i * objectives, 1, objectives);
}

static void merge_objectives(const struct digest *digest, const struct history *history,
                             double *merged)
{
    size_t objectives = history->objective_count;
    AUTO_FREE double *rows = scaled_losses(digest, objectives);
    for (size_t i = 0; i < digest->count; i++)
        merged[i] = shortfall(rows, digest->count, objectives, i);
    break_ties(rows, digest->count, objectives, merged);
}

/* A trial from before a constraint was added is taken to fare as the nearest one since did, or to
 * meet it if none is near. */
static double likely_violation(const struct digest *digest, const struct history *history,
                               const struct observation *trial)
{
    double violation = standing_violation(history, trial);
    if (isfinite(violation))
        return violation;
    violation = 0;
    double least = 1;
    for (size_t i = 0; i < digest->count; i++) {
        const struct observation *other = digest->members[i];
        double known = standing_violation(history, other);
        if (other->state != TRIAL_COMPLETE || isinf(known))
            continue;
        double distance = units_remoteness(history->space, trial->unit, other->unit, 1);
        violation = distance < least ? known : violation;
        least = fmin(distance, least);
    }
    return violation;
}

static void demote_infeasible(const struct digest *digest, const struct history *history,
                              double *losses)
{
    AUTO_FREE double *violations = NEW(double, digest->count);
    for (size_t i = 0; i < digest->count; i++)
        violations[i] = likely_violation(digest, history, digest->members[i]);
    double worst = finite_quantile(losses, digest->count, 1);
    double spread = worst - finite_quantile(losses, digest->count, 0);
    double largest = finite_quantile(violations, digest->count, 1);
    for (size_t i = 0; i < digest->count; i++)
        if (violations[i] > 0 && isfinite(losses[i]))
            losses[i] = worst + (spread > 0 ? spread : 1) * (1 + violations[i] / largest);
}

void standing_merged(const struct digest *digest, const struct history *history, double *losses)
{
    if (history->objective_count == 1)
        standing_losses(digest, 0, losses);
    else
        merge_objectives(digest, history, losses);
    if (history->constraint_count)
        demote_infeasible(digest, history, losses);
}

double rank_agreement(const double *promises, const double *losses, size_t count,
                      struct agreement so_far)
{
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < a; b++) {
            if (losses[a] == losses[b] || promises[a] == promises[b])
                continue;
            so_far.net += (losses[a] < losses[b]) == (promises[a] > promises[b]) ? 1 : -1;
            so_far.pairs++;
        }
    }
    return so_far.net / so_far.pairs;
}
