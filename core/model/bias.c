#include "core/model/bias.h"

#include "core/memory.h"
#include "core/model/question.h"
#include "core/model/regression.h"
#include "core/model/standing.h"

#include <gsl/gsl_statistics_double.h>

/* After one result, a default is believed to within about a sixth of its range. */
constexpr double guess_pull = 20;
constexpr double farthest_from_guess = 0.5;

/* A first point that does well is right in most of its values, and a trial that changes few of
 * them shows which are not. After one result, this is the charge for each ordered one changed. */
constexpr double change_charge = 3;

/* The power of the cost, over the root of the number of results. While little is known, a cheap
 * trial teaches as much as a dear one. */
constexpr double thrift = 6;

/* Below this, a trial's time is mostly the overhead of starting it. */
constexpr double least_seconds = 0.01;

/* The power of what the curves promise, were all trials pruned. They know nothing of constraints,
 * and would pull against them, so with any they have no say. */
constexpr double outlook_say = 4.5;

struct bias {
    const struct space *space;
    double *guesses; /* on the unit scales */
    double pull;
    const double *best; /* likewise */
    double charge;
    struct regression *penalty; /* or nullptr */
    const struct prospects *prospects;
    double say;
};

/* How long it would have taken to complete. A failure says nothing of that. */
static double full_seconds(const struct spec *spec, const struct observation *observation)
{
    if (observation->state == TRIAL_COMPLETE)
        return observation->seconds;
    double step = observation->curve ? curve_last_step(observation->curve) : observation->step;
    if (observation->state == TRIAL_PRUNED && spec->max_steps && step > 0)
        return observation->seconds * fmax(spec->max_steps / step, 1);
    return NAN;
}

static struct regression *fit_penalty(const struct question *question, const struct digest *digest)
{
    AUTO_FREE double *penalties = NEW(double, digest->count);
    double power = thrift * (1 - question->time_spent) / sqrt((double)digest->count);
    for (size_t i = 0; i < digest->count; i++)
        penalties[i] =
            power * log(full_seconds(question->spec, digest->members[i]) + least_seconds);
    return regression_fit(question->spec->space, digest, penalties, nullptr);
}

/* From 1 for the best of the losses, to 0 for one that is no better than the median. */
static double credit(const double *losses, size_t count, double own)
{
    double better = 0;
    for (size_t i = 0; i < count; i++)
        better += losses[i] < own;
    return fmax(1 - 2 * better / (double)count, 0);
}

double bias_credit_of_defaults(const struct question *question, const struct digest *digest,
                               const double *losses)
{
    const struct space *space = question->spec->space;
    AUTO_FREE double *guess = NEW(double, space->count);
    if (question->ignores_defaults || !question_guess(question, guess))
        return 0;
    double own = -INFINITY;
    for (size_t i = 0; i < digest->count; i++)
        if (point_equals(space, digest->members[i]->point, guess))
            own = losses[i];
    return credit(losses, digest->count, own);
}

/* The inherited point is the first trial. */
static double credit_of_heirloom(const struct digest *digest, const double *losses)
{
    size_t first = 0;
    for (size_t i = 0; i < digest->count; i++)
        first = digest->members[i]->trial < digest->members[first]->trial ? i : first;
    return credit(losses, digest->count, losses[first]);
}

/* A front has no one best trial to keep near. */
static double head_start(const struct question *question, const struct digest *digest,
                         const double *losses, double defaults_credit)
{
    if (question->history->objective_count > 1)
        return 0;
    return question->related_count ? credit_of_heirloom(digest, losses)
                                   : bias_defaults_share * defaults_credit;
}

struct bias *bias_create(const struct question *question, const struct digest *digest)
{
    const struct space *space = question->spec->space;
    double results = (double)question->history->count;
    AUTO_FREE double *losses = NEW(double, digest->count);
    standing_merged(digest, question->history, losses);
    double defaults_credit = bias_credit_of_defaults(question, digest, losses);
    struct bias *bias = NEW(struct bias, 1);
    *bias = (struct bias){
        .space = space,
        .guesses = NEW(double, space->count),
        .pull = guess_pull * defaults_credit / results,
        .best = digest->members[gsl_stats_min_index(losses, 1, digest->count)]->unit,
        .charge = change_charge * head_start(question, digest, losses, defaults_credit) / results,
        .penalty = question->time_spent < 1 ? fit_penalty(question, digest) : nullptr,
        .prospects = digest->prospects,
        .say =
            question->history->constraint_count ? 0 : outlook_say * digest->prospects->pruned_share,
    };
    for (size_t i = 0; i < space->count; i++)
        bias->guesses[i] = parameter_to_unit(&space->parameters[i], space->parameters[i].guess);
    return bias;
}

void bias_destroy(struct bias *bias)
{
    if (!bias)
        return;
    regression_destroy(bias->penalty);
    free(bias->guesses);
    free(bias);
}

static double leaning_at(const struct bias *bias, const double *unit)
{
    double sum = bias->penalty ? -regression_predict(bias->penalty, unit) : 0;
    for (size_t i = 0; i < bias->space->count; i++) {
        bool is_ordered = parameter_is_ordered(&bias->space->parameters[i]);
        if (is_ordered && fabs(unit[i] - bias->best[i]) > 0)
            sum -= bias->charge;
        double distance = fabs(unit[i] - bias->guesses[i]);
        if (!(distance > 0))
            continue;
        if (distance > farthest_from_guess || !is_ordered)
            distance = farthest_from_guess;
        sum -= bias->pull * distance * distance;
    }
    return sum;
}

/* A second opinion of the promise would water down the leanings, so they count again with it. */
double bias_at(const struct bias *bias, const double *unit)
{
    double leaning = leaning_at(bias, unit);
    return bias->say
               ? leaning + bias->say * (prospects_log_promise(bias->prospects, unit) + leaning)
               : leaning;
}
