/* The first round scores random points and mutations of the starts. Each later round mutates the
 * leaders so far. Steps are drawn from a wide range of sizes, so there is none to adapt. */
#include "core/model/climb.h"

#include "core/memory.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

enum { MOST_LEADERS = 16 };
static const double random_count = 64;
static const double start_mutations = 96;
static const double rounds = 4;
static const double round_size = 40;
static const double leader_count = 3;
static const double largest_step = 0.5;
static const double step_range = 4.5; /* in natural logarithms */
static const double extra_changes = 0.8;

struct pool {
    const struct question *question;
    const struct space *space;
    struct random *random;
    double *points, *units, *scores;
    uint64_t *hashes;
    size_t count, scored;
};

static double *next_point(const struct pool *pool)
{
    return pool->points + pool->count * pool->space->count;
}

static double *next_unit(const struct pool *pool)
{
    return pool->units + pool->count * pool->space->count;
}

/* Admits the point that stands written after the last, unless it is known already. */
static void admit(struct pool *pool)
{
    uint64_t hash = space_hash(pool->space, next_point(pool));
    for (size_t i = 0; i < pool->count; i++)
        if (pool->hashes[i] == hash)
            return;
    if (question_is_new(pool->question, next_point(pool)))
        pool->hashes[pool->count++] = hash;
}

/* Makes the next point of the coordinates at next_unit, and snaps those to it. */
static void add_unit(struct pool *pool)
{
    double *point = next_point(pool), *unit = next_unit(pool);
    for (size_t i = 0; i < pool->space->count; i++) {
        const struct parameter *parameter = &pool->space->parameters[i];
        if (!space_is_active(pool->space, i, point)) {
            point[i] = unit[i] = NAN;
            continue;
        }
        point[i] =
            parameter_from_unit(parameter, isnan(unit[i]) ? random_unit(pool->random) : unit[i]);
        unit[i] = parameter_to_unit(parameter, point[i]);
    }
    admit(pool);
}

static void add_drawn(struct pool *pool, const struct guide *guide)
{
    if (guide)
        guide->draw(guide->context, pool->random, next_point(pool));
    else
        point_draw(pool->space, pool->random, next_point(pool));
    point_to_unit(pool->space, next_point(pool), next_unit(pool));
    admit(pool);
}

static double moved(const struct parameter *parameter, double unit, double step,
                    struct random *random)
{
    if (!parameter_is_ordered(parameter)) {
        size_t turn = 1 + random_below(random, (size_t)parameter->levels - 1);
        return fmod(unit + (double)turn / parameter->levels, 1);
    }
    double move = step * random_normal(random);
    return unit + copysign(fmax(fabs(move), 1 / parameter->levels), move);
}

static void add_mutation(struct pool *pool, const double *parent)
{
    const struct space *space = pool->space;
    double *unit = memcpy(next_unit(pool), parent, space->count * sizeof *parent);
    double step = largest_step * exp(-step_range * random_unit(pool->random));
    size_t changes = 1 + (size_t)(extra_changes * random_exponential(pool->random));
    for (size_t tries = 0; changes && tries < 4 * space->count; tries++) {
        size_t i = random_below(pool->random, space->count);
        if (isnan(unit[i]))
            continue;
        unit[i] = moved(&space->parameters[i], unit[i], step, pool->random);
        changes--;
    }
    add_unit(pool);
}

/* Scores the newcomers, and returns how many leaders there are. */
static size_t find_leaders(struct pool *pool, const struct climb *problem, size_t *leaders)
{
    problem->score(problem->context, pool->units + pool->scored * pool->space->count,
                   pool->count - pool->scored, pool->scores + pool->scored);
    const struct guide *guide = problem->guide;
    for (size_t i = pool->scored; guide && i < pool->count; i++)
        pool->scores[i] += guide->opinion(guide->context, pool->units + i * pool->space->count);
    pool->scored = pool->count;
    size_t count = pool->count < leader_count ? pool->count : leader_count;
    gsl_sort_largest_index(leaders, count, pool->scores, 1, pool->count);
    return count;
}

void climb(const struct climb *problem, const struct question *question, struct random *random,
           double *point)
{
    const struct space *space = question->spec->space;
    size_t capacity = random_count + start_mutations + rounds * round_size;
    AUTO_FREE double *points = NEW(double, capacity * space->count);
    AUTO_FREE double *units = NEW(double, capacity * space->count);
    AUTO_FREE double *scores = NEW(double, capacity);
    AUTO_FREE uint64_t *hashes = NEW(uint64_t, capacity);
    struct pool pool = {question, space, random, points, units, scores, hashes, 0, 0};

    for (size_t i = 0; i < random_count; i++)
        add_drawn(&pool, i % 4 ? problem->guide : NULL);
    for (size_t i = 0; i < start_mutations; i++)
        add_mutation(&pool, problem->starts[i % problem->start_count]);
    size_t leaders[MOST_LEADERS], found = find_leaders(&pool, problem, leaders);
    for (int round = 0; found && round < rounds; round++) {
        for (size_t i = 0; i < round_size; i++)
            add_mutation(&pool, units + leaders[i % found] * space->count);
        found = find_leaders(&pool, problem, leaders);
    }
    memcpy(point, points + (found ? leaders[0] : 0) * space->count, space->count * sizeof *point);
}
