/* A net's shape, and where its weights lie in the one flat vector. It holds no numbers itself.
 *
 * A layer is a single matrix, with a column for each unit. Its rows stand for what the units read:
 * first the `lead` (a recurrent layer's inputs, then the constant 1 that makes the bias), and then
 * the units before. A recurrent net is the same chain with its first layer repeated for every step
 * of a sequence; any further layers read the last state. */
#pragma once

#include "trainer/kernels/engine.h"

enum { MOST_LAYERS = 64, MOST_UNITS = 1 << 24 };

struct shape {
    size_t inputs; /* in a row, or in one step of a sequence */
    size_t steps;  /* 0 unless the net is recurrent */
    size_t layers; /* the output layer included */
    size_t units[MOST_LAYERS];
    enum activation activation;
    enum loss loss;
    size_t code;       /* the number, from 1, of a hidden layer that is linear; 0 for none */
    bool reconstructs; /* the target is what the first layer that learns is given */
    size_t frozen;     /* so many first layers do not learn */
};

/* Processes among which every layer's units are divided. Each holds the weights of its own. */
struct peers {
    size_t rank, count;
    /* Each has computed its own columns of `values`; afterwards each has all of them. */
    void (*gather)(const struct peers *peers, struct matrix values, size_t rows, size_t units);
    /* Afterwards each one's own columns of `values` are the sums of what all had there. */
    void (*sum)(const struct peers *peers, struct matrix values, size_t rows, size_t units);
};

/* Some neighbouring units of a layer; `first` is a multiple of LINE, and `count` may be 0. */
struct share {
    size_t first, count;
};

struct layer {
    size_t lead, rows, units;
    enum activation activation;
    struct share own;
    size_t offset; /* of its rows x own.count weights */
};

struct net {
    struct shape shape;
    const struct peers *peers; /* nullptr for a process that is alone */
    struct layer layers[MOST_LAYERS];
    size_t size;         /* of this process's vector, with its padding */
    size_t weight_count; /* in the whole net, without */
};

enum weight_law { LAW_NORMAL, LAW_UNIFORM, LAW_SPARSE };

struct initialization {
    enum weight_law law;
    double scale; /* times what suits the layer */
    uint64_t seed;
};

bool shapes_equal(const struct shape *a, const struct shape *b);

struct net net_lay_out(const struct shape *shape, const struct peers *peers);

struct share net_share(size_t units, size_t rank, size_t ranks);

/* The place in the vector of a weight of one of this process's units. */
size_t layer_place(const struct layer *layer, size_t row, size_t unit);

/* Fills `weights`, which must be zero. A weight gets the same value however the net is divided. */
void net_initialize(const struct net *net, const struct initialization *how, float *weights);

/* Shrinks the incoming weights of every hidden unit to at most `radius` in length. */
void net_limit_norms(const struct net *net, struct engine *engine, float radius, float *weights);
