/* The three passes along a net's chain, for a few rows at a time: outputs forwards, changes of the
 * outputs forwards (Pearlmutter's R-operator), and deltas backwards. */
#pragma once

#include "trainer/net/trace.h"

struct pass {
    struct engine *engine;
    const float *weights;
    struct trace *outputs, *deltas, *changes;
    float keep; /* the share of hidden units that dropout leaves */
};

/* Where a backward pass sends the gradient. Each of the pointers may be nullptr. */
struct destination {
    float *gradient;
    float *squares; /* the sum over cases of their own gradients squared */
    bool accumulate;
    const struct update *update;

    /* So much of each hidden unit's change is added to its delta: structural damping. */
    float structural;
};

/* Computes the nodes after `first` up to `last`; the output layer is left as sums. */
void pass_forward(const struct pass *pass, size_t first, size_t last);

/* How every node changes as the weights move along `direction`. */
void pass_change(const struct pass *pass, const float *direction);

/* Starts from the deltas of the last node. Asking for squares overwrites the changes. */
void pass_backward(const struct pass *pass, const struct destination *destination);

/* Drops all but `keep` of the first `width` columns of a level, for noisy inputs. */
void pass_thin(const struct pass *pass, size_t level, size_t width, float keep);
