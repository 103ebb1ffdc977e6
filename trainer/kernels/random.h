/* Random numbers as functions of what they are for. The weight of a connection, or the fate of a
 * unit under dropout, is a hash of the seed and its coordinates. So no mask is ever stored, and a
 * run gives the same numbers however it is divided among threads, ranks or restarts. */
#pragma once

#include "core/hash.h"

/* What a key is used for, so that one seed gives unrelated streams. */
enum stream { STREAM_WEIGHTS, STREAM_ORDER, STREAM_DROPOUT, STREAM_PRETRAINING };

/* The number at `index` in SplitMix64's sequence from `key`. It serves as a key in turn. */
static inline uint64_t random_at(uint64_t key, uint64_t index)
{
    const uint64_t stride = 0x9e3779b97f4a7c15;
    return hash_word(key + index * stride);
}

static inline uint32_t random_below(uint64_t bits, uint32_t limit)
{
    return (uint32_t)((bits >> 32) * limit >> 32);
}

/* Strictly between 0 and 1. */
static inline double random_fraction(uint64_t bits)
{
    return ((double)(bits >> 12) + 0.5) * 0x1p-52;
}
