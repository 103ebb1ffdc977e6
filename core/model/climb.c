/* The first round scores random points and mutations of the starts. Each later round varies the
 * leaders so far: by mutation, or by the difference between two of them, which follows a ridge.
 * Steps are drawn from a wide range of sizes, so there is none to adapt. */
#include "core/model/climb.h"

#include "core/memory.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>
#include <sys/param.h>

enum {
    DRAWS = 64,
    UNGUIDED_EVERY = 4, /* of the draws, where there is a guide */
    START_MUTATIONS = 96,
    ROUNDS = 9,
    ROUND_SIZE = 20,
    CAPACITY = DRAWS + START_MUTATIONS + ROUNDS * ROUND_SIZE,
    LEADERS = 16,
    PARENTS = 3, /* the foremost leaders */
};

constexpr double largest_step = 0.5;
constexpr double smallest_step = 0.002;
constexpr double longest_stride = 1.2; /* in differences */

struct pool {
    const struct climb *problem;
    const struct question *question;
    const struct space *space;
    struct random *random;
    double *points, *units;
    double scores[CAPACITY];
    uint64_t hashes[CAPACITY];
    size_t count, scored;
    size_t leaders[LEADERS], leader_count;
};

static double *point_at(const struct pool *pool, size_t index)
{
    return pool->points + index * pool->space->count;
}

static double *unit_at(const struct pool *pool, size_t index)
{
    return pool->units + index * pool->space->count;
}

/* Admits the point that stands written after the last, unless it is known already. */
static void admit(struct pool *pool)
{
    const double *point = point_at(pool, pool->count);
    uint64_t hash = space_hash(pool->space, point);
    for (size_t i = 0; i < pool->count; i++)
        if (pool->hashes[i] == hash)
            return;
    if (!question_is_new(pool->question, point))
        return;
    point_to_unit(pool->space, point, unit_at(pool, pool->count));
    pool->hashes[pool->count++] = hash;
}

/* The same for unit coordinates. A parameter that has just come into being is drawn at random. */
static void admit_unit(struct pool *pool)
{
    point_draw_rest(pool->space, unit_at(pool, pool->count), pool->random,
                    point_at(pool, pool->count));
    admit(pool);
}

static void add_drawn(struct pool *pool, const struct guide *guide)
{
    if (guide)
        guide->draw(guide->context, pool->random, point_at(pool, pool->count));
    else
        point_draw(pool->space, pool->random, point_at(pool, pool->count));
    admit(pool);
}

static double moved(const struct parameter *parameter, double unit, double step,
                    struct random *random)
{
    if (!parameter_is_ordered(parameter))
        return choice_draw_other(parameter, unit, random);
    double move = step * random_normal(random);
    return unit + copysign(fmax(fabs(move), 1 / parameter->levels), move);
}

/* Changes mostly one or two parameters, but at times up to all of them. */
static void add_mutation(struct pool *pool, const double *parent)
{
    const struct space *space = pool->space;
    struct random *random = pool->random;
    double *unit = memcpy(unit_at(pool, pool->count), parent, space->count * sizeof *parent);
    double step = largest_step * pow(smallest_step / largest_step, random_unit(random));
    size_t changes = (size_t)pow((double)space->count + 1, pow(random_unit(random), 2));
    for (size_t tries = 0; changes && tries < 4 * space->count; tries++) {
        size_t i = random_below(random, space->count);
        if (isnan(unit[i]))
            continue;
        unit[i] = moved(&space->parameters[i], unit[i], step, random);
        changes--;
    }
    admit_unit(pool);
}

static void add_difference(struct pool *pool, const double *parent)
{
    size_t half = pool->leader_count / 2, first = random_below(pool->random, half);
    size_t second = half + random_below(pool->random, pool->leader_count - half);
    const double *better = unit_at(pool, pool->leaders[first]);
    const double *worse = unit_at(pool, pool->leaders[second]);
    double *unit = unit_at(pool, pool->count), stride = longest_stride * random_unit(pool->random);
    for (size_t i = 0; i < pool->space->count; i++) {
        double difference = better[i] - worse[i];
        if (parameter_is_ordered(&pool->space->parameters[i]) && !isnan(difference))
            unit[i] = parent[i] + stride * difference;
        else
            unit[i] = difference == 0 ? parent[i] : better[i];
    }
    admit_unit(pool);
}

/* Scores the newcomers. */
static void find_leaders(struct pool *pool)
{
    const struct climb *problem = pool->problem;
    const struct guide *guide = problem->guide;
    problem->score(problem->context, unit_at(pool, pool->scored), pool->count - pool->scored,
                   pool->scores + pool->scored);
    for (size_t i = pool->scored; guide && i < pool->count; i++)
        pool->scores[i] += guide->opinion(guide->context, unit_at(pool, i));
    pool->scored = pool->count;
    pool->leader_count = MIN(pool->count, LEADERS);
    gsl_sort_largest_index(pool->leaders, pool->leader_count, pool->scores, 1, pool->count);
}

void climb(const struct climb *problem, const struct question *question, struct random *random,
           double *point)
{
    const struct space *space = question->spec->space;
    AUTO_FREE double *points = NEW(double, CAPACITY * space->count);
    AUTO_FREE double *units = NEW(double, CAPACITY * space->count);
    struct pool pool = {problem, question, space, random, .points = points, .units = units};

    for (size_t i = 0; i < DRAWS; i++)
        add_drawn(&pool, i % UNGUIDED_EVERY ? problem->guide : nullptr);
    for (size_t i = 0; i < START_MUTATIONS; i++)
        add_mutation(&pool, problem->starts[i % problem->start_count]);
    find_leaders(&pool);
    for (int round = 0; pool.leader_count && round < ROUNDS; round++) {
        for (size_t i = 0; i < ROUND_SIZE; i++) {
            size_t parent = pool.leaders[i % MIN(pool.leader_count, PARENTS)];
            (i % 2 ? add_difference : add_mutation)(&pool, unit_at(&pool, parent));
        }
        find_leaders(&pool);
    }
    memcpy(point, point_at(&pool, pool.leaders[0]), space->count * sizeof *point);
}
