#include "core/model/question.h"

#include "core/memory.h"

/* How far outside the unit scale a trial from a wider space is taken to lie, at most. */
constexpr double margin = 10;

/* Points are near if their parameters differ by about this share of their ranges. */
constexpr double near_gap = 0.06;

bool point_equals(const struct space *space, const double *a, const double *b)
{
    for (size_t i = 0; i < space->count; i++)
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i])))
            return false;
    return true;
}

bool question_is_new(const struct question *question, const double *point)
{
    for (size_t i = 0; i < question->pending_count; i++)
        if (point_equals(question->spec->space, point, question->pending[i]))
            return false;
    return !history_contains(question->history, point);
}

void question_centre(const struct question *question, const double *unlike, double *point)
{
    const struct space *space = question->spec->space;
    struct random random = random_stream((uint64_t)question->seed, UINT64_MAX);
    AUTO_FREE double *unit = NEW(double, space->count);
    for (size_t i = 0; i < space->count; i++) {
        const struct parameter *parameter = &space->parameters[i];
        double taken = unlike ? parameter_to_unit(parameter, unlike[i]) : NAN;
        unit[i] = parameter_is_ordered(parameter) ? 0.5
                  : isnan(taken)                  ? random_unit(&random)
                                                  : choice_draw_other(parameter, taken, &random);
    }
    space_from_unit(space, unit, point);
}

bool question_guess(const struct question *question, double *point)
{
    const struct space *space = question->spec->space;
    AUTO_FREE double *guesses = NEW(double, space->count);
    bool any = false;
    for (size_t i = 0; i < space->count; i++) {
        guesses[i] = space->parameters[i].guess;
        any |= !isnan(guesses[i]);
    }
    question_centre(question, nullptr, point);
    space_pin(space, guesses, point);
    return any;
}

void point_draw(const struct space *space, struct random *random, double *point)
{
    for (size_t i = 0; i < space->count; i++)
        point[i] = space_is_active(space, i, point)
                       ? parameter_from_unit(&space->parameters[i], random_unit(random))
                       : NAN;
}

void point_draw_rest(const struct space *space, double *unit, struct random *random, double *point)
{
    for (size_t i = 0; i < space->count; i++)
        if (isnan(unit[i]))
            unit[i] = random_unit(random);
    space_from_unit(space, unit, point);
}

double choice_draw_other(const struct parameter *parameter, double unit, struct random *random)
{
    size_t turn = 1 + random_below(random, (size_t)parameter->levels - 1);
    return fmod(unit + (double)turn / parameter->levels, 1);
}

double unit_place(const struct parameter *parameter, double unit)
{
    if (!parameter_is_ordered(parameter))
        return isnan(unit) ? -1 : unit * parameter->levels;
    if (unit >= 0 && unit <= 1)
        return unit;
    return isnan(unit) ? 0.5 : fmin(fmax(unit, -margin), 1 + margin);
}

double units_remoteness(const struct space *space, const double *a, const double *b, double most)
{
    double near = (double)space->count * near_gap * near_gap, sum = 0;
    for (size_t i = 0; i < space->count && sum < most * near; i++) {
        const struct parameter *parameter = &space->parameters[i];
        sum += fmin(pow(unit_place(parameter, a[i]) - unit_place(parameter, b[i]), 2), 1);
    }
    return fmin(sum / near, most);
}

void point_to_unit(const struct space *space, const double *point, double *unit)
{
    for (size_t i = 0; i < space->count; i++)
        unit[i] = parameter_to_unit(&space->parameters[i], point[i]);
}

bool point_is_nearest_to_a_failure(const struct space *space, const double *point,
                                   const struct observation *const *trials, size_t count)
{
    AUTO_FREE double *unit = NEW(double, space->count);
    point_to_unit(space, point, unit);
    double least = INFINITY;
    bool has_failed = false;
    for (size_t i = 0; i < count; i++) {
        double remoteness = units_remoteness(space, unit, trials[i]->unit, least);
        has_failed = remoteness < least ? trials[i]->state == TRIAL_FAILED : has_failed;
        least = fmin(remoteness, least);
    }
    return has_failed;
}
