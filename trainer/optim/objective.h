/* All that an optimizer knows of a net: a loss over rows of data, as a function of one flat
 * vector. Losses, gradients and curvature are means over a batch. The L2 penalty is not in them,
 * since the optimizer can add it without knowing any layer. */
#pragma once

#include "trainer/kernels/product.h"
#include "trainer/optim/space.h"

/* Rows order[first], order[first + 1], ...; or first, first + 1, ... if `order` is nullptr. */
struct batch {
    const uint32_t *order;
    size_t first, count;
    uint64_t noise; /* a row meets the same dropout whenever this is the same; 0 for none */
};

/* Receives a gradient piece by piece, from any thread, and may change those weights at once. */
struct update {
    void (*apply)(void *context, size_t first, size_t count, const float *gradient);
    void *context;
    const float *touched[MOST_TOUCHED]; /* the arrays that it works on, as far as they are known */
};

struct objective {
    struct space space;
    size_t rows;
    bool noisy; /* a batch's `noise` matters */

    double (*loss)(struct objective *self, const float *weights, struct batch batch);

    /* Returns the loss. `squares`, if given, gets the mean square of the rows' own gradients. */
    double (*gradient)(struct objective *self, const float *weights, struct batch batch,
                       float *gradient, float *squares);

    /* The same, but the gradient goes to `update` while it is in the cache. */
    double (*descend)(struct objective *self, const float *weights, struct batch batch,
                      const struct update *update);

    /* Fixes the Gauss-Newton matrix for `curve`. The weights must stay as they are meanwhile. */
    void (*linearize)(struct objective *self, const float *weights, struct batch batch);

    /* product = (G + structural * H) * direction, where H charges for moving hidden units. */
    void (*curve)(struct objective *self, const float *direction, float structural, float *product);

    /* Brings weights back within their limits after a step. nullptr if they have none. */
    void (*constrain)(struct objective *self, float *weights);
};
