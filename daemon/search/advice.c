/* Two things that a user can act on, each found in a few milliseconds: the best trials
 * crowd against the end of a range, and for a reason; or there has long been no better one. With
 * several objectives, either must hold for each of them. */
#include "daemon/search/advice.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"
#include "daemon/search/landscape.h"

#include <gsl/gsl_statistics.h>
#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

enum {
    EARLY_RESULTS = 15,
    LEAST_LEADERS = 5,
    MOST_LEADERS = 10,
    /* With two values, every value is at an edge. */
    LEAST_LEVELS = 3,
    MOST_FITTED = 40,
    LEAST_PATIENCE = 30,
    PATIENCE_A_PARAMETER = 4,
};

/* On the unit scale: how near to the end the best trial is, and all but one of the other leaders.
 */
constexpr double best_margin = 0.05;
constexpr double leader_margin = 0.15;

/* The middle of the range is worse than the edge by this much, on the landscape's scale, and by so
 * many deviations of a result besides. */
constexpr double least_slope = 0.04;
constexpr double least_deviations = 1.5;

/* Progress is a gain of this share of the way from a typical early result to the best. */
constexpr double least_progress = 1e-3;

/* A result is about as good as the best within this share of the same way. */
constexpr double near_best = 0.1;

/* A model that is fitted to noise may seem this much better than none. */
constexpr double chance_lead = 5;

/* A search has stalled once this share of it, at least, has gone by without progress. */
constexpr double stalled_share = 1.0 / 3;

/* The best trials by one objective, best first. */
struct leaders {
    const struct observation *trials[MOST_LEADERS + 1];
    size_t count;
    struct landscape *landscape; /* fitted only when it is needed */
};

static bool is_result(const struct history *history, const struct observation *observation)
{
    for (size_t i = 0; i < history->constraint_count; i++)
        if (!(observation->excess[i] <= 0))
            return false;
    return observation->state == TRIAL_COMPLETE;
}

static size_t count_tried(const struct history *history)
{
    size_t count = 0;
    for (size_t i = 0; i < history->count; i++)
        count += history->observations[i].state != TRIAL_CANCELLED;
    return count;
}

static struct leaders find_leaders(const struct history *history, size_t objective, size_t wanted)
{
    struct leaders leaders = {};
    for (size_t i = 0; i < history->count; i++) {
        const struct observation *trial = &history->observations[i];
        if (!is_result(history, trial))
            continue;
        size_t at = leaders.count;
        for (; at && trial->losses[objective] < leaders.trials[at - 1]->losses[objective]; at--)
            leaders.trials[at] = leaders.trials[at - 1];
        leaders.trials[at] = trial;
        leaders.count += leaders.count < wanted;
    }
    return leaders;
}

/* NaN for an inactive value, and for one beyond the range: that is from before an update. */
static double distance_to_end(const struct parameter *parameter, double value, double end)
{
    if (value < parameter->low || value > parameter->high)
        return NAN;
    return fabs(parameter_to_unit(parameter, value) - parameter_to_unit(parameter, end));
}

/* Whether a better leader has the same values, but for one at its end. In a small space there are
 * too few points at an edge for all the leaders to be there. */
static bool gains_at_end(const struct leaders *leaders, size_t place, const struct space *space,
                         size_t index, double end)
{
    AUTO_FREE double *moved = xmemdup(leaders->trials[place]->point, space->count * sizeof *moved);
    moved[index] = end;
    for (size_t i = 0; i < place; i++)
        if (point_equals(space, moved, leaders->trials[i]->point))
            return true;
    return false;
}

static bool crowd_at(const struct leaders *leaders, const struct space *space, size_t index,
                     double end)
{
    const struct parameter *parameter = &space->parameters[index];
    size_t near = 0;
    for (size_t i = 0; i < leaders->count; i++)
        near +=
            distance_to_end(parameter, leaders->trials[i]->point[index], end) <= leader_margin ||
            gains_at_end(leaders, i, space, index, end);
    return leaders->count >= LEAST_LEADERS && near + 1 >= leaders->count &&
           distance_to_end(parameter, leaders->trials[0]->point[index], end) <= best_margin;
}

/* A sampler may well leave a parameter that does nothing at an end of its range. */
static bool slopes_to_edge(struct leaders *leaders, const struct history *history, size_t objective,
                           size_t index)
{
    struct error ignored;
    if (!leaders->landscape)
        leaders->landscape =
            landscape_fit(history, objective, MOST_FITTED, CLIFFS_LEVELLED, &ignored);
    if (!leaders->landscape)
        return false;
    AUTO_FREE double *unit = NEW(double, history->space->count);
    point_to_unit(history->space, leaders->trials[0]->point, unit);
    double variance, at_edge = landscape_at(leaders->landscape, unit, nullptr);
    unit[index] = 0.5;
    double rise = landscape_at(leaders->landscape, unit, &variance) - at_edge;
    return rise > least_slope + least_deviations * sqrt(variance);
}

/* None of the trainer's options goes below 0. */
static bool can_widen(const struct spec *spec, const struct parameter *parameter, bool upper)
{
    if (!parameter_is_ordered(parameter) || parameter->levels < LEAST_LEVELS)
        return false;
    AUTO_JSON json_t *end = parameter_to_json(parameter, upper ? parameter->high : parameter->low);
    return !spec->trainer || json_number_or_nan(end) != 0;
}

static json_t *edge_advice(const struct parameter *parameter, bool upper)
{
    AUTO_JSON json_t *end = parameter_to_json(parameter, upper ? parameter->high : parameter->low);
    const char *side = parameter->values ? (upper ? "last" : "first") : (upper ? "high" : "low");
    AUTO_FREE char *message =
        xasprintf("the best values of %s are at the edge of its range (%s: %s); "
                  "if it can go further, widen the range and submit with --update",
                  parameter->name, side, json_brief(end).text);
    return json_pack("{s:s, s:o, s:s}", "kind", "edge", "message", json_lossy(message), "parameter",
                     parameter->name);
}

static void advise_on_edges(json_t *advice, const struct spec *spec, const struct history *history)
{
    const struct space *space = history->space;
    size_t tried = count_tried(history), objectives = history->objective_count;
    if (tried < EARLY_RESULTS)
        return;
    size_t wanted = (size_t)fmin(fmax(tried / 20.0, LEAST_LEADERS), MOST_LEADERS);
    AUTO_FREE struct leaders *leaders = NEW(struct leaders, objectives);
    for (size_t i = 0; i < objectives; i++)
        leaders[i] = find_leaders(history, i, wanted);

    for (size_t index = 0; index < space->count; index++) {
        const struct parameter *parameter = &space->parameters[index];
        for (int upper = 0; upper < 2; upper++) {
            double end = upper ? parameter->high : parameter->low;
            bool found = can_widen(spec, parameter, upper);
            for (size_t i = 0; found && i < objectives; i++)
                found = crowd_at(&leaders[i], space, index, end) &&
                        slopes_to_edge(&leaders[i], history, i, index);
            if (found)
                json_array_append_new(advice, edge_advice(parameter, upper));
        }
    }
    for (size_t i = 0; i < objectives; i++)
        landscape_destroy(leaders[i].landscape);
}

static void read_results(const struct history *history, size_t objective, double *losses)
{
    for (size_t i = 0; i < history->count; i++) {
        const struct observation *trial = &history->observations[i];
        losses[i] = is_result(history, trial) ? trial->losses[objective] : NAN;
    }
}

/* The loss at a share of the way from the best to a typical early result. */
static double loss_above_best(const double *losses, size_t count, double share)
{
    double early[EARLY_RESULTS], best = INFINITY;
    size_t early_count = 0;
    for (size_t i = 0; i < count; i++) {
        best = fmin(best, losses[i]);
        if (!isnan(losses[i]) && early_count < EARLY_RESULTS)
            early[early_count++] = losses[i];
    }
    /* The lower quartile, since many early runs may diverge. */
    double typical = early_count ? gsl_stats_select(early, 1, early_count, early_count / 4) : NAN;
    return best + share * (typical - best);
}

/* The index of the first result that is as good as the best, near enough. `count` if none is. */
static size_t last_progress(const double *losses, size_t count)
{
    double bar = loss_above_best(losses, count, least_progress);
    size_t index = 0;
    while (index < count && !(losses[index] <= bar))
        index++;
    return index;
}

/* Progress on any objective counts, and so does a better balance between them. */
static size_t last_progress_of_any_kind(const struct history *history)
{
    AUTO_FREE double *losses = NEW(double, history->count);
    AUTO_FREE double *balance = NEW(double, history->count);
    size_t latest = 0;
    for (size_t objective = 0; objective < history->objective_count; objective++) {
        double least = INFINITY, most = -INFINITY;
        read_results(history, objective, losses);
        for (size_t i = 0; i < history->count; i++) {
            least = fmin(least, losses[i]);
            most = fmax(most, losses[i]);
        }
        for (size_t i = 0; i < history->count; i++)
            balance[i] += (losses[i] - least) / (most > least ? most - least : 1);
        latest = MAX(latest, last_progress(losses, history->count));
    }
    return MAX(latest, last_progress(balance, history->count));
}

/* Of those made in the present space. Trials that break a constraint may be from before it, and
 * say nothing of what a search within it can gain. */
static bool is_chance(const struct history *history, const struct observation *trial)
{
    return trial->state != TRIAL_CANCELLED && trial->trial >= history->space_since &&
           !standing_violation(history, trial);
}

static bool is_flat(const struct history *history, size_t objective)
{
    struct landscape *landscape =
        landscape_fit(history, objective, MOST_FITTED, CLIFFS_LEVELLED, &(struct error){});
    bool is_flat = !landscape || landscape_lead_over_noise(landscape) < chance_lead;
    landscape_destroy(landscape);
    return is_flat;
}

/* Imported trials may be blind draws, which say little of what a search can gain. So they count
 * only if they came near the best, or if the parameters make no difference. */
static bool has_had_its_chances(const struct history *history, size_t objective, size_t from)
{
    AUTO_FREE double *losses = NEW(double, history->count);
    read_results(history, objective, losses);
    double bar = loss_above_best(losses, history->count, near_best);
    size_t patience = MAX(LEAST_PATIENCE, PATIENCE_A_PARAMETER * history->space->count);
    size_t chances = 0, aimed = 0;
    for (size_t i = from; i < history->count; i++) {
        const struct observation *trial = &history->observations[i];
        if (!is_chance(history, trial))
            continue;
        chances++;
        aimed += !trial->is_imported || losses[i] <= bar;
    }
    return aimed >= patience || (chances >= patience && is_flat(history, objective));
}

static void advise_on_stalling(json_t *advice, const struct history *history)
{
    size_t latest = last_progress_of_any_kind(history);
    for (size_t objective = 0; objective < history->objective_count; objective++)
        if (!has_had_its_chances(history, objective, latest + 1))
            return;
    /* By number, since the history of a long study has gaps. */
    int64_t then = history->observations[latest].trial, now = then;
    for (size_t i = latest; i < history->count; i++)
        now = MAX(now, history->observations[i].trial);
    if (now - then < stalled_share * now)
        return;
    AUTO_FREE char *message = xasprintf(
        "the search has stopped improving: no real gain since "
        "trial %" PRId64 "; more trials are unlikely to help, unless you change the space",
        then);
    json_array_append_new(advice, json_pack("{s:s, s:s}", "kind", "stalled", "message", message));
}

json_t *advice_compute(const struct spec *spec, const struct history *history)
{
    json_t *advice = json_array();
    advise_on_edges(advice, spec, history);
    /* A grid goes in order, so what it has seen says little of the rest. */
    if (spec->sampler != SAMPLER_GRID)
        advise_on_stalling(advice, history);
    return advice;
}
