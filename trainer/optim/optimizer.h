/* Optimizers, each an entry of one table. The caller owns the weights and the loop over epochs. */
#pragma once

#include "trainer/optim/objective.h"

enum method { METHOD_SGD, METHOD_ADAGRAD, METHOD_ADAM, METHOD_HF, METHOD_LBFGS, METHOD_COUNT };

/* These take a step for each small batch, and have a learning rate. */
static inline bool method_descends(enum method method)
{
    return method == METHOD_SGD || method == METHOD_ADAGRAD || method == METHOD_ADAM;
}

enum schedule {
    SCHEDULE_CONSTANT,
    SCHEDULE_COSINE,
    SCHEDULE_LINEAR,
    SCHEDULE_EXPONENTIAL,
    SCHEDULE_STEP,
    SCHEDULE_INVERSE,
};

enum curvature { CURVATURE_GAUSS_NEWTON, CURVATURE_FINITE_DIFFERENCE };
enum preconditioner { PRECONDITIONER_NONE, PRECONDITIONER_FISHER };

struct optimizer_settings {
    enum method method;
    uint64_t seed;
    size_t epochs;
    double l2;
    enum schedule schedule;

    /* SGD, AdaGrad and Adam */
    size_t batch_size;
    double learning_rate, momentum, clip;
    size_t momentum_warmup;
    bool nesterov;

    /* Hessian-free */
    size_t gradient_batch, curvature_batch, cg_steps;
    enum curvature curvature;
    enum preconditioner preconditioner;
    double damping, structural_damping;

    /* L-BFGS */
    size_t history;
};

/* With the weights and the optimizer's `memory`, all that a resumed run needs. */
struct progress {
    uint64_t epochs, steps;
    double first_loss;
    double damping;
};

struct optimizer {
    const struct optimizer_type *type;
    struct optimizer_settings settings;
    struct objective *objective;
    const struct space *space;
    float *weights;
    float *memory; /* `type->memory` vectors, which last from one epoch to the next */
    struct progress progress;
    uint32_t *order; /* of the rows in this epoch */
};

struct optimizer_type {
    size_t memory;
    size_t size; /* of its own structure, which begins with a struct optimizer */
    /* How many vectors as long as the weights `start` makes, at most. */
    size_t (*scratch)(const struct optimizer_settings *settings);
    void (*start)(struct optimizer *optimizer);
    void (*stop)(struct optimizer *optimizer);
    /* Returns the mean loss that it met, and returns early if that has diverged. */
    double (*epoch)(struct optimizer *optimizer);
};

extern const struct optimizer_type optimizer_sgd, optimizer_adagrad, optimizer_adam, optimizer_hf,
    optimizer_lbfgs;

struct optimizer *optimizer_create(const struct optimizer_settings *settings,
                                   struct objective *objective, float *weights);
void optimizer_destroy(struct optimizer *optimizer);

/* One pass over the rows. Fails only if the run has diverged. */
bool optimizer_epoch(struct optimizer *optimizer, double *loss, struct error *error);

bool optimizer_fail_diverged(const struct optimizer *optimizer, struct error *error);

/* The most vectors as long as the weights that it needs. */
size_t optimizer_vectors(const struct optimizer_settings *settings);

/* For SGD, AdaGrad and Adam: the rule of the next step, `fraction` of the way through the epoch.
 * It can be applied to any gradient, such as one that another process sends. */
struct update optimizer_next_update(struct optimizer *optimizer, double fraction);

/* For the same three: hands the batch's gradient, clipped as the settings say, to `update`.
 * Returns the loss. */
double optimizer_descend(struct optimizer *optimizer, struct batch batch,
                         const struct update *update);

/* What follows is for the optimizers themselves. */

void optimizer_shuffle(struct optimizer *optimizer);

/* The rows of the next step, with its own dropout. */
struct batch optimizer_batch(const struct optimizer *optimizer, size_t first, size_t count);

/* The schedule's factor, `fraction` of the way through the present epoch. */
double optimizer_pace(const struct optimizer *optimizer, double fraction);

/* Adds a batch's share to the epoch's `mean` loss. False if that has now diverged. */
bool optimizer_tally(struct optimizer *optimizer, double *mean, double loss, size_t rows);

/* The L2 penalty of `weights`. Its gradient is added to `gradient`, unless that is nullptr. */
double optimizer_penalty(const struct optimizer *optimizer, const float *weights, float *gradient);
