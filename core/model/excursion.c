#include "core/model/excursion.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/standing.h"

#include <gsl/gsl_statistics_double.h>

/* A search has settled once this many trials are close to the best, and so many in a row have
 * gained less than a share of the way from a usual one of the first results to the best. */
enum { CROWD = 6, PATIENCE = 6, FIRST_TRIALS = 12 };
constexpr double closeness = 0.3;
constexpr double real_gain = 0.003;

/* Some trials stay at home, in case it has not. */
enum { HOME_EVERY = 4 };

/* A choice is owed this many trials if its best result is as good as the best of all, and half as
 * many if it is a usual one or worse. One that only fails gets no more than a model would need. */
constexpr double trials_owed = 20;
enum { FEWEST_TRIALS = 3 };

/* Longer lists would take all the trials, but a choice with parameters of its own needs them. */
enum { MOST_CHOICES = 6, MOST_BRANCHES = 20 };

struct standings {
    const struct digest *digest;
    const double *losses;
    size_t best;
    double spread; /* from the best loss to a usual one among the first */
};

struct choice {
    size_t parameter;
    double value;
    double served; /* the share that it has had of the trials that it is owed */
};

static bool offers_choices(const struct parameter *parameter)
{
    return !parameter_is_ordered(parameter) &&
           parameter->levels <= (parameter->is_parent ? MOST_BRANCHES : MOST_CHOICES);
}

static bool has_choices(const struct space *space)
{
    for (size_t i = 0; i < space->count; i++)
        if (offers_choices(&space->parameters[i]))
            return true;
    return false;
}

static bool has_settled(const struct standings *standings, const struct history *history)
{
    const struct digest *digest = standings->digest;
    const double *best = digest->members[standings->best]->unit;
    size_t first = 0, idle = 0, crowd = 0;
    while (standings->losses[first] >
           standings->losses[standings->best] + real_gain * standings->spread)
        first++;
    /* A changed space gets its own chance. */
    for (size_t i = first + 1; i < digest->count; i++)
        idle += digest->members[i]->trial >= history->space_since;
    if (idle < PATIENCE)
        return false;
    for (size_t i = 0; i < digest->count && crowd < CROWD; i++)
        crowd += units_lie_within(history->space, best, digest->members[i]->unit, closeness);
    return crowd == CROWD;
}

static struct choice weigh(const struct standings *standings, const struct question *question,
                           size_t parameter, double value)
{
    const struct digest *digest = standings->digest;
    double trials = 0, least = INFINITY;
    for (size_t i = 0; i < digest->count; i++) {
        if (digest->members[i]->point[parameter] != value)
            continue;
        trials++;
        least = fmin(least, standings->losses[i]);
    }
    double lag = (least - standings->losses[standings->best]) / standings->spread;
    double owed = trials_owed / (trials < FEWEST_TRIALS ? 1 : 1 + fmin(lag, 1));
    if (isinf(least) && trials >= FEWEST_TRIALS)
        return (struct choice){parameter, value, INFINITY};
    for (size_t i = 0; i < question->pending_count; i++)
        trials += question->pending[i][parameter] == value;
    return (struct choice){parameter, value, trials / owed};
}

static struct choice most_neglected(const struct standings *standings,
                                    const struct question *question)
{
    const struct space *space = question->spec->space;
    const double *best = standings->digest->members[standings->best]->point;
    struct choice neglected = {.served = 1};
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        if (!offers_choices(parameter) || isnan(best[i]))
            continue;
        for (int value = 0; value < parameter->levels; value++) {
            struct choice choice = weigh(standings, question, i, value);
            if (value != best[i] && choice.served < neglected.served)
                neglected = choice;
        }
    }
    return neglected;
}

static void draw(void *context, struct random *random, double *point)
{
    const struct excursion *excursion = context;
    const struct space *space = excursion->space;
    for (size_t i = 0; i < space->count; i++)
        point[i] = parameter_from_unit(&space->parameters[i], random_unit(random));
    space_pin(space, excursion->pins, point);
}

static double opinion(void *context, const double *unit)
{
    const struct excursion *excursion = context;
    size_t index = excursion->parameter;
    double chosen = parameter_to_unit(&excursion->space->parameters[index], excursion->pins[index]);
    return unit[index] == chosen ? 0 : guide_forbidden;
}

static struct excursion *set_out(const struct space *space, const struct digest *digest,
                                 struct choice choice)
{
    struct excursion *excursion = NEW(struct excursion, 1);
    *excursion = (struct excursion){
        .guide = {draw, opinion, excursion},
        .space = space,
        .pins = NEW(double, space->count),
        .parameter = choice.parameter,
        .digest = {.members = NEW(const struct observation *, digest->count),
                   .seen = digest->seen,
                   .prospects = digest->prospects},
    };
    for (size_t i = 0; i < space->count; i++)
        excursion->pins[i] = i == choice.parameter ? choice.value : NAN;
    for (size_t i = 0; i < digest->count; i++)
        if (digest->members[i]->point[choice.parameter] == choice.value)
            excursion->digest.members[excursion->digest.count++] = digest->members[i];
    excursion->digest.age = excursion->digest.count;
    return excursion;
}

struct excursion *excursion_create(const struct question *question, const struct digest *digest)
{
    if (question->history->objective_count > 1 || digest->count < FIRST_TRIALS ||
        question->trial % HOME_EVERY == 1 || !has_choices(question->spec->space))
        return nullptr;
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_merged(digest, question->history, losses);
    size_t best = gsl_stats_min_index(losses, 1, digest->count);
    struct standings standings = {digest, losses, best,
                                  finite_quantile(losses, FIRST_TRIALS, 0.5) - losses[best]};
    if (!(standings.spread > 0) || !has_settled(&standings, question->history))
        return nullptr;
    struct choice choice = most_neglected(&standings, question);
    return choice.served < 1 ? set_out(question->spec->space, digest, choice) : nullptr;
}

void excursion_destroy(struct excursion *excursion)
{
    if (!excursion)
        return;
    free(excursion->pins);
    free(excursion->digest.members);
    free(excursion);
}

bool excursion_open(struct excursion *excursion, const struct question *question, double *point)
{
    if (!excursion || excursion->digest.count >= FEWEST_TRIALS)
        return false;
    struct random random = question_random(question);
    draw(excursion, &random, point);
    return true;
}
