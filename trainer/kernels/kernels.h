/* The innermost loops. The sources in simd/ are compiled once for each instruction set, and one
 * set is chosen when the program starts. Kernels do not allocate and know nothing of threads.
 * They work on whole lines, so a row's padding may be read and written. */
#pragma once

#include "core/error.h"
#include "trainer/kernels/matrix.h"

#include <stdint.h>

/* One bit of a word for each step in depth; with PANEL_WIDTH it makes `right` 32 KiB. */
enum { TILE_DEPTH = 64 };

/* out[rows x width] = left[rows x depth] * right[depth x width], a piece of a larger product. */
struct tile {
    size_t rows, depth, width;
    const float *left;
    size_t row_step, depth_step; /* through `left`; one of them is 1 */
    uint64_t *nonzeros;          /* a word for each row of `left` */
    const float *right;          /* contiguous */
    struct matrix out;
    bool accumulate;
    /* What will be read next. It is fetched into the second cache meanwhile, a little each row. */
    const float *coming;
    size_t coming_per_row; /* whole lines, in floats */
};

struct tile_kernels {
    void (*dense)(const struct tile *tile);
    /* Visits only what `nonzeros` marks. */
    void (*sparse)(const struct tile *tile);
    /* Fills `nonzeros` and counts its bits. It may read TILE_DEPTH floats past a row of `left`,
     * and write LINE words too many. */
    size_t (*mark)(const struct tile *tile);
    void (*pack)(float *packed, struct matrix from, size_t rows, size_t width);
    /* Turns LINE columns of `from` into rows of `width` floats, zero beyond `rows`. */
    void (*pack_transposed)(float *packed, struct matrix from, size_t rows, size_t width);
};

enum activation { ACTIVATION_RELU, ACTIVATION_TANH, ACTIVATION_SIGMOID, ACTIVATION_LINEAR };

/* A rectangle of units' outputs. A unit that is dropped outputs -0.0, which no other unit does,
 * so its derivative is known without a mask. Units that stay are scaled by 1 / keep. */
struct units {
    struct matrix outputs;
    size_t rows, width;
    enum activation activation;
    float keep;
    const uint64_t *keys; /* for each row, what decides which of its units are dropped */
    uint32_t first;       /* the number of the leftmost unit, among all that share a key */
};

struct unit_kernels {
    /* Turns sums into outputs, in place. */
    void (*activate)(const struct units *units);
    /* Multiplies `changes` by the derivatives of the outputs. */
    void (*differentiate)(const struct units *units, struct matrix changes);
};

enum loss { LOSS_SOFTMAX, LOSS_LOGISTIC, LOSS_SQUARED, LOSS_COUNT };

/* The last layer of a net, for one case. */
struct verdict {
    float *outputs;
    size_t width;
    float *deltas;
    float share; /* of this case in the objective; it scales the deltas */
    /* The right answer: a class, or `width` targets and zeros to the end of the line. */
    size_t label;
    const float *targets;
};

struct score {
    double loss;
    double error; /* wrong classes, or the sum of squared differences */
};

struct loss_kernels {
    /* Turns sums into predictions, and sets the deltas to the loss's gradient in the sums. */
    struct score (*judge)(const struct verdict *verdict);
    /* Sets the deltas to the loss's Hessian in the sums, times `changes`. */
    void (*curve)(const struct verdict *verdict, const float *changes);
};

struct operands {
    float *out; /* may be x or y */
    const float *x, *y;
    float a, b;
};

/* Works on `count` floats from `first`, and returns their part of a sum, if there is one. */
typedef double sweep_kernel(const struct operands *operands, size_t first, size_t count);

/* The settings of one step of descent. */
struct step {
    float *weights, *mean, *squares;
    float rate, l2;
    float momentum, memory; /* how much of `mean` and of `squares` is kept */
    float epsilon;
    bool nesterov;
};

/* Moves `count` weights from `first`; gradient[0] belongs to the first of them. */
typedef void step_kernel(const struct step *step, size_t first, size_t count,
                         const float *gradient);

struct vector_kernels {
    sweep_kernel *dot;          /* the sum of x y */
    sweep_kernel *combine;      /* out = a x + b y */
    sweep_kernel *multiply;     /* out = a x y */
    sweep_kernel *precondition; /* out = (x + a) ^ -0.75 */
    step_kernel *sgd, *adagrad, *adam;
    /* Shrinks each column of a panel whose length, without row `bias`, exceeds `radius`. */
    void (*limit_norms)(float *panel, size_t rows, size_t width, size_t bias, float radius);
};

struct kernels {
    const char *name;
    bool (*supported)();
    const struct tile_kernels *tiles;
    const struct unit_kernels *units;
    const struct loss_kernels *losses; /* [LOSS_COUNT] */
    const struct vector_kernels *vectors;
};

/* Every instruction set of this build, the fastest first. */
extern const struct kernels all_kernels[];
extern const size_t kernels_count;

/* With a nullptr name, the fastest that this processor has. */
const struct kernels *kernels_find(const char *name, struct error *error);

#define DECLARE_KERNELS(set)                                                                       \
    extern const struct tile_kernels tiles_##set;                                                  \
    extern const struct unit_kernels units_##set;                                                  \
    extern const struct loss_kernels losses_##set[LOSS_COUNT];                                     \
    extern const struct vector_kernels vectors_##set
