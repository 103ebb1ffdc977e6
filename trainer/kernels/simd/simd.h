/* The vector type of the instruction set being compiled, and the few operations on it that C
 * lacks. This is the only place where the instruction sets differ. */
#pragma once

#include "trainer/kernels/kernels.h"

#include <string.h>

#if defined SET_avx512
#include <immintrin.h>
#define EXPORT(name) name##_avx512
#define LANES 16
#define REGISTERS 32
#define EACH_LANE 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#define NONZERO_LANES(x) _mm512_cmp_ps_mask(x, _mm512_setzero_ps(), _CMP_NEQ_UQ)
DECLARE_KERNELS(avx512);
#elif defined SET_avx2
#include <immintrin.h>
#define EXPORT(name) name##_avx2
#define LANES 8
#define REGISTERS 16
#define EACH_LANE 0, 1, 2, 3, 4, 5, 6, 7
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#define NONZERO_LANES(x) _mm256_movemask_ps((vector)((x) != 0))
DECLARE_KERNELS(avx2);
#else
#define EXPORT(name) name##_portable
#define LANES 4
#define REGISTERS 16
#define EACH_LANE 0, 1, 2, 3
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#define NONZERO_LANES(x)                                                                           \
    (((x)[0] != 0) | ((x)[1] != 0) << 1 | ((x)[2] != 0) << 2 | ((x)[3] != 0) << 3)
DECLARE_KERNELS(portable);
#endif

/* For a function that is compiled anew for each constant that it is called with. */
#define SPECIALIZED [[gnu::always_inline]] static inline
#define UNROLLED_FOR _Pragma("GCC unroll 16") for

typedef float vector [[gnu::vector_size(4 * LANES)]];
typedef int32_t mask [[gnu::vector_size(4 * LANES)]];
typedef uint32_t words [[gnu::vector_size(4 * LANES)]];
typedef vector unaligned_vector [[gnu::aligned(4)]];

SPECIALIZED vector load(const float *from)
{
    return *(const unaligned_vector *)from;
}

SPECIALIZED void store(float *to, vector value)
{
    *(unaligned_vector *)to = value;
}

SPECIALIZED vector splat(float value)
{
    return value - (vector){};
}

SPECIALIZED vector choose(mask condition, vector yes, vector no)
{
    return (vector)((condition & (mask)yes) | (~condition & (mask)no));
}

SPECIALIZED vector only(mask condition, vector value)
{
    return (vector)(condition & (mask)value);
}

/* The numbers of the lanes, counted from `first`. */
SPECIALIZED mask lanes_from(size_t first)
{
    return (mask){EACH_LANE} + (int32_t)first;
}

SPECIALIZED float sum_lanes(vector x)
{
    UNROLLED_FOR (int left = LANES; left > 1; left /= 2)
        x = __builtin_shufflevector(x, x, ZIP_LOW) + __builtin_shufflevector(x, x, ZIP_HIGH);
    return x[0];
}

/* NaN in `x` is passed on, so that a net that has diverged cannot hide it. */
SPECIALIZED vector at_least(vector x, vector least)
{
    return choose(x < least, least, x);
}

SPECIALIZED float largest_lane(vector x)
{
    UNROLLED_FOR (int left = LANES; left > 1; left /= 2)
        x = at_least(__builtin_shufflevector(x, x, ZIP_LOW),
                     __builtin_shufflevector(x, x, ZIP_HIGH));
    return x[0];
}

SPECIALIZED vector minus_magnitude(vector x)
{
    return (vector)((mask)x | INT32_MIN);
}

/* e^x = power * (1 + rest), for x <= 0, where `power` is one of two. A call to a vector library
 * would spill every register and cost more than the series; the split also keeps tanh exact. */
SPECIALIZED vector split_exponential(vector x, vector *power)
{
    const float log2_e = 1.44269504f, ln2_high = 0.693359375f, ln2_low = -2.12194440e-4f;
    const float rounder = 0x1.8p23f, least = -87;
    x = at_least(x, splat(least));
    vector shifted = x * log2_e + rounder, twos = shifted - rounder;
    vector r = x - twos * ln2_high - twos * ln2_low;
    *power = (vector)(((words)shifted + 127) << 23);
    vector tail = 1.f / 24 + r * (1.f / 120 + r * (1.f / 720 + r * (1.f / 5040)));
    return r + r * r * (1.f / 2 + r * (1.f / 6 + r * tail));
}

/* For x <= 0. */
SPECIALIZED vector exponential(vector x)
{
    vector power, rest = split_exponential(x, &power);
    return power + power * rest;
}

SPECIALIZED vector hyperbolic_tangent(vector x)
{
    vector power, rest = split_exponential(2 * minus_magnitude(x), &power);
    vector less_one = (power - 1) + power * rest;
    vector magnitude = less_one / (-2 - less_one);
    return (vector)((mask)magnitude ^ ((mask)x & INT32_MIN));
}

/* `tail` is e^-|x|. */
SPECIALIZED vector logistic(vector x, vector tail)
{
    return choose(x < 0, tail, splat(1)) / (1 + tail);
}
