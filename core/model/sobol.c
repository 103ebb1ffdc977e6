/* GSL gives the sequence only in order, unscrambled and in up to 40 dimensions. But it is linear
 * over bits, so its points at the powers of two span it. Further dimensions reuse those 40 with the
 * points in a shuffled order (Burley 2020, "Practical hash-based Owen scrambling"). */
#include "core/model/sobol.h"

#include "core/hash.h"
#include "core/memory.h"

#include <assert.h>
#include <gsl/gsl_qrng.h>
#include <math.h>

enum { GROUP = 40, MOST_BITS = 16 };

struct sobol {
    size_t dimensions;
    unsigned bits;
    uint32_t basis[MOST_BITS][GROUP];
};

struct sobol *sobol_create(size_t dimensions, unsigned bits)
{
    assert(bits <= MOST_BITS);
    struct sobol *sobol = NEW(struct sobol, 1);
    *sobol = (struct sobol){.dimensions = dimensions, .bits = bits};
    size_t width = dimensions < GROUP ? dimensions : GROUP;
    gsl_qrng *source = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)width);
    double unit[GROUP];
    for (uint32_t index = 1, bit = 0; bit < bits; index++) {
        gsl_qrng_get(source, unit);
        if (index != 1U << bit)
            continue;
        for (size_t i = 0; i < width; i++)
            sobol->basis[bit][i] = (uint32_t)ldexp(unit[i], (int)bits);
        bit++;
    }
    gsl_qrng_free(source);
    return sobol;
}

void sobol_destroy(struct sobol *sobol)
{
    free(sobol);
}

/* Flips each bit or not, by a hash of the bits above it. */
static uint32_t scramble(uint32_t word, unsigned bits, uint64_t seed)
{
    uint32_t flips = 0;
    for (unsigned bit = 0; bit < bits; bit++)
        flips |= (hash_word(seed ^ (word | 1U << bits) >> (bit + 1)) & 1) << bit;
    return word ^ flips;
}

void sobol_point(const struct sobol *sobol, uint64_t seed, uint64_t index, double *unit)
{
    unsigned bits = sobol->bits;
    uint64_t net = hash_mix(seed, index >> bits);
    uint32_t place = 0;
    for (size_t i = 0; i < sobol->dimensions; i++) {
        uint64_t axis = hash_mix(net, i);
        if (i % GROUP == 0)
            place = scramble(index & ((1U << bits) - 1), bits, ~axis);
        uint32_t cell = 0;
        for (unsigned bit = 0; bit < bits; bit++)
            cell ^= place >> bit & 1 ? sobol->basis[bit][i % GROUP] : 0;
        double within = hash_to_unit(hash_mix(axis, cell));
        unit[i] = ldexp(scramble(cell, bits, axis) + within, -(int)bits);
    }
}
