/* What any sampler wants to know of its question. */
#pragma once

#include "core/model/random.h"
#include "core/sampler.h"

static inline struct random question_random(const struct question *question)
{
    return random_stream((uint64_t)question->seed, (uint64_t)question->trial);
}

/* Whether a point is neither tried nor pending. */
bool question_is_new(const struct question *question, const double *point);

/* The centre of the space. A choice has none, so the seed picks one: another than that of
 * `unlike`, which may be nullptr or `point` itself. */
void question_centre(const struct question *question, const double *unlike, double *point);

/* The user's defaults, and the centre for the rest. Returns whether there are any defaults. */
bool question_guess(const struct question *question, double *point);

/* A point drawn uniformly on the unit scales. */
void point_draw(const struct space *space, struct random *random, double *point);

/* The point at `unit`, whose NaNs are first drawn likewise. */
void point_draw_rest(const struct space *space, double *unit, struct random *random, double *point);

/* Any choice but this one, on the unit scale. */
double choice_draw_other(const struct parameter *parameter, double unit, struct random *random);

bool point_equals(const struct space *space, const double *a, const double *b);

/* Where a value on the unit scale lies for a model of distances. The lack of an ordered value lies
 * at the centre. Choices, and the lack of one, lie at least 1 apart. */
double unit_place(const struct parameter *parameter, double unit);

/* Of two points on the unit scales: their squared distance, where under 1 is near; but `most` at
 * most. */
double units_remoteness(const struct space *space, const double *a, const double *b, double most);

static inline bool units_lie_within(const struct space *space, const double *a, const double *b,
                                    double remoteness)
{
    return units_remoteness(space, a, b, remoteness) < remoteness;
}

/* NaN stays NaN. */
void point_to_unit(const struct space *space, const double *point, double *unit);

/* Of trials that are equally near, the first counts. */
bool point_is_nearest_to_a_failure(const struct space *space, const double *point,
                                   const struct observation *const *trials, size_t count);
