#include "daemon/study/digest.h"

#include "core/memory.h"
#include "store/reports.h"
#include "store/trials.h"

#include <math.h>
#include <string.h>

enum { BEST_KEPT = 100 };

/* Only the first trials have curves. That bounds memory, and is the same after a restart. */
enum { MOST_CURVES = 5000 };

bool digest_wants_curve(const struct spec *spec, const struct trial *trial)
{
    return spec->max_steps && !isnan(trial->step) && trial->order <= MOST_CURVES &&
           (trial->state == TRIAL_COMPLETE || trial->state == TRIAL_PRUNED);
}

static void extend(void *context, const struct report *report)
{
    struct curve *curve = context;
    AUTO_FREE double *losses = goals_losses(&curve->spec->goals, report->metrics);
    curve_extend(curve, report->step, losses);
}

void digest_read_curve(struct observation *observation, struct store *store, int64_t study,
                       const struct spec *spec)
{
    struct curve *curve = curve_create(spec, observation->point);
    store_each_report(store, study, observation->trial, extend, curve);
    if (curve->count)
        observation->curve = curve;
    else
        curve_destroy(curve);
}

void digest_load(struct history *history, struct store *store, int64_t study,
                 const struct goals *own, const struct goals *goals, int64_t latest)
{
    const struct objective *merit = goals->objectives;
    bool is_own = strcmp(merit->metric, own->objectives->metric) == 0 &&
                  merit->maximize == own->objectives->maximize;
    struct trials trials = {};
    store_digest(store, study, is_own ? nullptr : merit, BEST_KEPT, latest, &trials);
    for (size_t i = 0; i < trials.count; i++)
        history_add_trial(history, goals, trials.items[i]);
    trials_clear(&trials);
}

static void add_point(void *context, const json_t *params)
{
    struct history *history = context;
    AUTO_FREE double *point = NEW(double, history->space->count);
    if (space_place(history->space, params, point))
        history_append(history, point, true);
}

bool digest_fills_space(struct store *store, int64_t study, const struct spec *spec)
{
    struct history *history = history_create(spec->space, &spec->goals);
    store_each_point(store, study, add_point, history);
    bool is_full = (double)history_distinct(history) >= spec->space->size;
    history_destroy(history);
    return is_full;
}
