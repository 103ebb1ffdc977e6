/* Where each rank's floats lie in one buffer, as MPI's collectives want it. */
#pragma once

#include "trainer/kernels/matrix.h"

struct packing {
    int *counts, *places; /* [ranks] */
    float *floats;
    size_t capacity;
};

struct packing packing_for(size_t ranks);
void packing_clear(struct packing *packing);

/* Makes room for a rank's floats. Ranks are given their counts in order. */
void packing_allot(struct packing *packing, size_t rank, size_t count);

/* A rank's floats, as rows of `width`. */
struct matrix packing_block(const struct packing *packing, size_t rank, size_t width);
