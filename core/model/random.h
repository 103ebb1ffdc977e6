/* A stream of random numbers that costs nothing to seed, as each proposal starts its own. */
#pragma once

#include "core/hash.h"

#include <math.h>
#include <stddef.h>

struct random {
    uint64_t seed, drawn;
};

static inline struct random random_stream(uint64_t seed, uint64_t stream)
{
    return (struct random){.seed = hash_mix(seed, stream)};
}

/* In [0, 1). */
static inline double random_unit(struct random *random)
{
    return hash_to_unit(hash_word(random->seed ^ hash_word(random->drawn++)));
}

static inline size_t random_below(struct random *random, size_t count)
{
    return (size_t)(random_unit(random) * (double)count);
}

static inline double random_exponential(struct random *random)
{
    return -log(1 - random_unit(random));
}

static inline double random_normal(struct random *random)
{
    double radius = sqrt(2 * random_exponential(random));
    return radius * cos(2 * M_PI * random_unit(random));
}
