/* What computing needs: the kernels for this processor, the threads, and scratch for each. */
#pragma once

#include "trainer/kernels/kernels.h"
#include "trainer/kernels/team.h"

struct scratch {
    float *packed; /* the right side of a tile */
    float *sums;   /* a piece of a result that nobody wants kept */
    uint64_t *nonzeros;
    size_t nonzeros_capacity;
};

struct engine {
    const struct kernels *kernels;
    struct team *team;
    struct scratch *scratch; /* for each member of the team */
};

/* The most rows of a product that are summed at a time. */
enum { BAND_ROWS = 264 };

struct engine *engine_create(const struct kernels *kernels, size_t threads);
void engine_destroy(struct engine *engine);

typedef void range_job(void *context, size_t first, size_t count);

/* Divides `count` items among the threads, where each item touches about `floats` numbers. */
void engine_divide(struct engine *engine, size_t count, size_t floats, range_job *job,
                   void *context);
