/* First come the best points of earlier studies, then the centre of the space, and then Sobol
 * points. The first of those stay near the centre, where a trial is likelier to say something, and
 * take turns with the choices. If results are slow to come, later ones spread over the whole space.
 */
#include "daemon/search/opening.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"

#include <sys/param.h>

enum { MOST_HEIRLOOMS = 3, NEAR_POINTS = 8 };

/* The share of each range that the near points cover. It is less under a budget of seconds, of
 * which one far point could take much before anything is known of costs. */
constexpr double near_spread = 0.6;
constexpr double timed_spread = 0.4;

/* Defaults that lie this near the centre, on the unit scales, stand for it. */
constexpr double central_distance = 0.05;

static bool has_two_results(const struct history *history)
{
    size_t found = 0;
    for (size_t i = 0; i < history->count && found < 2; i++)
        found += isfinite(history->observations[i].losses[0]);
    return found == 2;
}

/* The best of an earlier study's trials, moved into this space. */
static bool inherit(const struct history *history, double *point)
{
    const struct observation *best = nullptr;
    for (size_t i = 0; i < history->count; i++) {
        const struct observation *observation = &history->observations[i];
        if (observation->state == TRIAL_COMPLETE &&
            (!best || standing_dominates(history, observation, best)))
            best = observation;
    }
    if (!best)
        return false;
    const struct space *space = history->space;
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        double unit = best->unit[i];
        if (!space_is_active(space, i, point))
            point[i] = NAN;
        else if (!parameter->step && !isnan(unit))
            point[i] = fmin(fmax(best->point[i], parameter->low), parameter->high);
        else
            point[i] = parameter_from_unit(parameter, isnan(unit) ? 0.5 : unit);
    }
    return true;
}

/* After an inherited point, the centre makes the other choices, in case those no longer hold. */
static void find_centre(const struct question *question, double *point)
{
    bool is_heir = question->related_count && inherit(question->related[0], point);
    question_centre(question, is_heir ? point : nullptr, point);
}

static bool has_central_defaults(const struct question *question)
{
    const struct space *space = question->spec->space;
    AUTO_FREE double *guess = NEW(double, space->count);
    if (!question_guess(question, guess))
        return false;
    for (size_t i = 0; i < space->count; i++)
        if (parameter_is_ordered(&space->parameters[i]) &&
            fabs(parameter_to_unit(&space->parameters[i], guess[i]) - 0.5) > central_distance)
            return false;
    return true;
}

static size_t count_uses(const struct question *question, size_t index, double value)
{
    size_t uses = 0;
    for (size_t i = 0; i < question->history->count; i++)
        uses += question->history->observations[i].point[index] == value;
    for (size_t i = 0; i < question->pending_count; i++)
        uses += question->pending[i][index] == value;
    return uses;
}

/* Of the choices from this one on, the first that the fewest trials have made. */
static double least_used_choice(const struct question *question, size_t index, double unit)
{
    const struct parameter *parameter = &question->spec->space->parameters[index];
    double best = unit;
    size_t fewest = SIZE_MAX;
    for (int turn = 0; fewest && turn < parameter->levels; turn++) {
        double next = fmod(unit + turn / parameter->levels, 1);
        size_t uses = count_uses(question, index, parameter_from_unit(parameter, next));
        best = uses < fewest ? next : best;
        fewest = MIN(uses, fewest);
    }
    return best;
}

static void spread_out(const struct sobol *sobol, const struct question *question, size_t index,
                       double *point)
{
    const struct space *space = question->spec->space;
    AUTO_FREE double *unit = NEW(double, space->count);
    double spread = isnan(question->time_spent) ? near_spread : timed_spread;
    sobol_point(sobol, (uint64_t)question->seed, index, unit);
    for (size_t i = 0; index < NEAR_POINTS && i < space->count; i++)
        unit[i] = parameter_is_ordered(&space->parameters[i])
                      ? 0.5 + spread * (unit[i] - 0.5)
                      : least_used_choice(question, i, unit[i]);
    space_from_unit(space, unit, point);
}

bool opening_propose(const struct sobol *sobol, size_t length, const struct question *question,
                     double *point)
{
    size_t started = question->history->count + question->pending_count;
    if (started >= length && has_two_results(question->history))
        return false;
    for (size_t i = 0; i < question->related_count && i < MOST_HEIRLOOMS; i++)
        if (started <= MOST_HEIRLOOMS && inherit(question->related[i], point) &&
            question_is_new(question, point))
            return true;
    find_centre(question, point);
    if (started && (!question_is_new(question, point) || has_central_defaults(question)))
        spread_out(sobol, question, started - 1, point);
    return true;
}
