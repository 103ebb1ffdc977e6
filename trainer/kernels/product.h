/* The three matrix products of a layer. Each computes one of its matrices from the other two.
 *
 * They are written here, and not left to BLAS, for two reasons. ReLU, dropout and blank pixels
 * make most of the left side zero, and these products skip zeros wherever that pays. And a caller
 * can finish each piece of the result while it is still in the cache: apply the non-linearity, or
 * move the weights by a gradient that is never stored. A sum is always taken in the same order, so
 * the result does not depend on the number of threads. */
#pragma once

#include "trainer/kernels/engine.h"

enum product_kind {
    PRODUCT_FORWARD,  /* units = inputs * weights */
    PRODUCT_BACKWARD, /* inputs = units * transpose(weights) */
    PRODUCT_OUTER,    /* weights = transpose(inputs) * units */
};

enum { MOST_TOUCHED = 3 };

/* A finished piece of a result. It is contiguous for PRODUCT_OUTER. */
struct piece {
    struct matrix values;
    size_t first_row, rows;
    struct panel panel;
};

struct product {
    enum product_kind kind;
    size_t cases;

    /* The left side of a product must be readable for TILE_DEPTH floats past its end. */
    struct matrix inputs; /* cases x (rows - first_row) */
    struct matrix units;  /* cases x columns */
    float *weights; /* rows x columns, in panels; a nullptr result is only passed to `finish` */
    size_t rows, columns;
    size_t first_row; /* earlier rows of the weights take no part */

    bool sparse;     /* the left side may well be mostly zeros */
    bool accumulate; /* add to the result */

    /* Optional. Called by any thread, once for each piece. */
    void (*finish)(void *context, const struct piece *piece);
    void *context;
    /* Optional, for PRODUCT_OUTER. Arrays in the shape of the weights that `finish` works on. */
    const float *touched[MOST_TOUCHED];
};

void multiply(struct engine *engine, const struct product *product);
