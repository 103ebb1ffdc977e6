/* Preconditioned conjugate gradients on the model q(x) = x'Bx / 2 + g'x, as Martens runs them:
 * from a warm start, only while q still falls noticeably, and keeping some iterates on the way,
 * since an early one often suits the real objective better than the last. */
#pragma once

#include "trainer/optim/space.h"

/* Iterates are kept at steps 5, 7, 9, 11, 15, ..., which these last to beyond 100,000. */
enum { MOST_ITERATES = 40 };

struct quadratic {
    const float *gradient;
    const float *preconditioner; /* the inverse of a diagonal near B's; nullptr for none */

    /* B = C + damping * I, where `curve` multiplies by C. */
    void (*curve)(void *context, const float *direction, float *product);
    void *context;
    float damping;
};

struct iterate {
    float *x;
    double value; /* q(x) */
};

struct cg {
    const struct space *space;
    size_t most_steps;
    float *residual, *direction, *product;
    double *values; /* q after each step */

    size_t steps;
    size_t count; /* the last of these is the solution itself */
    struct iterate iterates[MOST_ITERATES + 1];
    float *copies[MOST_ITERATES];
};

/* How many vectors cg_create makes. */
size_t cg_vectors(size_t most_steps);

struct cg *cg_create(const struct space *space, size_t most_steps);
void cg_destroy(struct cg *cg);

/* Improves `x` in place. It starts from zero instead if that is better. */
void cg_solve(struct cg *cg, const struct quadratic *quadratic, float *x);
