/* Small nets with random data, and the plain twin of a net: one case at a time, in doubles. */
#pragma once

#include "trainer/net/learner.h"

/* Runs a statement for each instruction set that this processor has. */
#define FOR_EACH_KERNELS(set)                                                                      \
    for (const struct kernels *(set) = all_kernels; (set) < all_kernels + kernels_count; (set)++)  \
        if ((set)->supported())

struct fixture {
    struct net net;
    struct dataset data;
    struct regularization regularization;
    struct engine *engine;
    struct learner *learner;
    struct objective *objective;
    float *weights;
};

struct setting {
    struct shape shape;
    struct regularization regularization;
    size_t rows;
};

struct fixture *fixture_create(const struct setting *setting, const struct kernels *kernels,
                               size_t threads, const struct peers *peers);
void fixture_destroy(struct fixture *fixture);

/* Between -1 and 1. */
float random_signed(uint64_t *counter);

/* Random weights, biases included, that are the same however the net is divided. */
float *random_weights(const struct net *net, uint64_t seed);

enum { MOST_PLAIN_UNITS = 1024 };

/* The sums into every unit, node after node; the output layer's come last. */
struct plain_sums {
    size_t hidden, outputs;
    double sums[MOST_PLAIN_UNITS];
    double slopes[MOST_PLAIN_UNITS]; /* of hidden units' outputs, dropout included */
    double loss;
};

/* At the fixture's weights plus `step` times `direction`. */
struct plain_sums plain_forward(const struct fixture *fixture, const float *direction, double step,
                                size_t row, uint64_t noise);
