/* Well-mixed 64-bit values, for seeds and for sets. */
#pragma once

#include <stdint.h>

/* One step of SplitMix64. */
static inline uint64_t hash_word(uint64_t word)
{
    word += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    return hash_word(hash_word(hash) ^ word);
}

/* A hash as a number in [0, 1). */
static inline double hash_to_unit(uint64_t hash)
{
    return (double)(hash >> 11) * 0x1p-53;
}
