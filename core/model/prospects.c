#include "core/model/prospects.h"

#include "core/memory.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { RECENT_TRIALS = 256 };

/* Whether a trial shows how curves go on to a result that could be the study's answer. */
static bool is_finisher(const struct history *history, const struct observation *trial)
{
    if (trial->state != TRIAL_COMPLETE || !trial->in_space || !trial->curve ||
        isinf(curve_last_loss(trial->curve, 0)))
        return false;
    for (size_t i = 0; i < history->constraint_count; i++)
        if (!(trial->excess[i] <= 0))
            return false;
    return true;
}

/* Takes the best of them. Returns the very best, or nullptr. */
static const struct observation *take_finishers(struct examples *examples,
                                                const struct history *history, size_t length)
{
    AUTO_FREE double *losses = NEW(double, length);
    size_t count = 0, best[MOST_FINISHERS];
    for (size_t i = 0; i < length; i++) {
        const struct observation *trial = &history->observations[i];
        losses[i] = is_finisher(history, trial) ? trial->losses[0] : INFINITY;
        count += losses[i] < INFINITY;
    }
    if (!count)
        return nullptr;
    examples->count = examples->finisher_count = MIN(count, MOST_FINISHERS);
    gsl_sort_smallest_index(best, examples->count, losses, 1, length);
    for (size_t i = 0; i < examples->count; i++)
        examples->curves[i] = history->observations[best[i]].curve;
    return &history->observations[best[0]];
}

static bool is_cut_short(const struct observation *trial)
{
    return trial->state == TRIAL_PRUNED && trial->curve;
}

static bool is_pruning(const struct history *history, size_t length)
{
    for (size_t age = 1; age <= MIN(length, RECENT_TRIALS); age++)
        if (is_cut_short(&history->observations[length - age]))
            return true;
    return false;
}

/* The best finishers, and the latest trials to be pruned. Returns the very best, or nullptr. */
static const struct observation *take_examples(struct examples *examples,
                                               const struct history *history, size_t length)
{
    const struct observation *best = take_finishers(examples, history, length);
    for (size_t age = 1; best && age <= MIN(length, RECENT_TRIALS); age++) {
        const struct observation *trial = &history->observations[length - age];
        if (is_cut_short(trial) && examples->count < MOST_EXAMPLES)
            examples->curves[examples->count++] = trial->curve;
    }
    return best;
}

static void refit(struct prospects *prospects, const struct history *history, size_t length)
{
    struct examples examples;
    prospects->fitted_length = length;
    memset(prospects->traits, 0, sizeof prospects->traits);
    if (take_examples(&examples, history, length))
        outlook_fit(&examples, 0, prospects->traits);
}

void prospects_update(struct prospects *prospects, const struct history *history, size_t length)
{
    if (prospects->length == length)
        return;
    prospects_clear(prospects);
    prospects->length = length;
    if (history->objective_count > 1 || !is_pruning(history, length))
        return;
    struct examples examples;
    const struct observation *best = take_examples(&examples, history, length);
    if (!best)
        return;
    if (prospects->fitted_length != outlook_last_fit(length))
        refit(prospects, history, outlook_last_fit(length));
    prospects->outlook = outlook_create(&examples, 0, prospects->traits);
    prospects->pruned_share =
        (double)(examples.count - examples.finisher_count) / (double)examples.count;
    prospects->best = best->losses[0];
    prospects->best_end = curve_last_loss(best->curve, 0);
}

void prospects_clear(struct prospects *prospects)
{
    outlook_destroy(prospects->outlook);
    prospects->outlook = nullptr;
    prospects->pruned_share = 0;
}

bool prospects_cover(const struct prospects *prospects, const struct observation *trial)
{
    return prospects->outlook && trial->state == TRIAL_PRUNED && trial->curve &&
           isfinite(trial->losses[0]) &&
           curve_last_step(trial->curve) >= outlook_ladder(prospects->outlook)->rungs[0].step;
}

double prospects_loss(const struct prospects *prospects, const struct observation *trial)
{
    const struct outlook *outlook = prospects->outlook;
    double gap =
        outlook_loss(outlook, outlook_of_curve(outlook, trial->curve)) - prospects->best_end;
    return fmax(prospects->best + gap, nextafter(prospects->best, INFINITY));
}

double prospects_log_promise(const struct prospects *prospects, const double *unit)
{
    const struct outlook *outlook = prospects->outlook;
    return outlook_log_promise(outlook, outlook_of_point(outlook, unit), prospects->best_end);
}
