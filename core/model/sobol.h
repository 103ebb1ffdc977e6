/* Sobol's sequence with Owen's scrambling, in any number of dimensions and at any index. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct sobol;

/* Each run of 2^bits points is one scrambled net. Making it takes time in proportion to that. */
struct sobol *sobol_create(size_t dimensions, unsigned bits);
void sobol_destroy(struct sobol *sobol);

void sobol_point(const struct sobol *sobol, uint64_t seed, uint64_t index, double *unit);
