/* Limited-memory BFGS on all the rows, one iteration an epoch, with a line search for Wolfe's
 * conditions. It touches vectors only through their space, so it runs unchanged on shards.
 *
 * Under dropout each iteration draws new noise and keeps it throughout, so that a pair's change of
 * gradient measures curvature and not noise. That costs one more gradient an iteration. */
#include "trainer/optim/optimizer.h"

#include "core/memory.h"

#include <math.h>

enum { MOST_TRIES = 25 };
constexpr double sufficient_decrease = 1e-4;
constexpr double sufficient_flattening = 0.9;

struct pair {
    float *step, *change; /* of the weights, and of the gradient */
    double curvature;     /* step . change */
    double coefficient;   /* between the two loops */
};

struct point {
    float *weights, *gradient;
    double loss, value; /* without and with the penalty */
};

struct lbfgs {
    struct optimizer base;
    struct pair *pairs; /* a ring */
    size_t count, next;
    struct point here, trial;
    bool evaluated; /* whether `here` is up to date */
    float *direction;
};

static size_t scratch(const struct optimizer_settings *settings)
{
    return 4 + 2 * settings->history;
}

static void start(struct optimizer *optimizer)
{
    struct lbfgs *lbfgs = (struct lbfgs *)optimizer;
    size_t size = optimizer->space->size;
    lbfgs->pairs = NEW(struct pair, optimizer->settings.history);
    for (size_t i = 0; i < optimizer->settings.history; i++)
        lbfgs->pairs[i] = (struct pair){.step = floats_create(size), .change = floats_create(size)};
    lbfgs->here = (struct point){.weights = optimizer->weights, .gradient = floats_create(size)};
    lbfgs->trial = (struct point){.weights = floats_create(size), .gradient = floats_create(size)};
    lbfgs->direction = floats_create(size);
}

static void stop(struct optimizer *optimizer)
{
    struct lbfgs *lbfgs = (struct lbfgs *)optimizer;
    for (size_t i = 0; i < optimizer->settings.history; i++) {
        floats_destroy(lbfgs->pairs[i].step);
        floats_destroy(lbfgs->pairs[i].change);
    }
    free(lbfgs->pairs);
    floats_destroy(lbfgs->here.gradient);
    floats_destroy(lbfgs->trial.weights);
    floats_destroy(lbfgs->trial.gradient);
    floats_destroy(lbfgs->direction);
}

static void evaluate(struct optimizer *optimizer, struct point *point)
{
    struct objective *objective = optimizer->objective;
    struct batch all = optimizer_batch(optimizer, 0, objective->rows);
    all.order = nullptr;
    point->loss = objective->gradient(objective, point->weights, all, point->gradient, nullptr);
    point->value = point->loss + optimizer_penalty(optimizer, point->weights, point->gradient);
}

static struct pair *pair_of_age(const struct lbfgs *lbfgs, size_t age)
{
    size_t history = lbfgs->base.settings.history;
    return &lbfgs->pairs[(lbfgs->next + history - 1 - age) % history];
}

/* Nocedal's two loops. Without a history, the first step is no longer than 1. */
static void choose_direction(struct lbfgs *lbfgs)
{
    const struct space *space = lbfgs->base.space;
    float *direction = lbfgs->direction;
    space_scale(space, direction, -1, lbfgs->here.gradient);
    for (size_t age = 0; age < lbfgs->count; age++) {
        struct pair *pair = pair_of_age(lbfgs, age);
        pair->coefficient = space_dot(space, pair->step, direction) / pair->curvature;
        space_combine(space, direction, 1, direction, -pair->coefficient, pair->change);
    }
    const struct pair *last = pair_of_age(lbfgs, 0);
    double scale = lbfgs->count ? last->curvature / space_dot(space, last->change, last->change)
                                : 1 / fmax(1, sqrt(space_dot(space, direction, direction)));
    space_scale(space, direction, scale, direction);
    for (size_t age = lbfgs->count; age-- > 0;) {
        const struct pair *pair = pair_of_age(lbfgs, age);
        double correction = space_dot(space, pair->change, direction) / pair->curvature;
        space_combine(space, direction, 1, direction, pair->coefficient - correction, pair->step);
    }
}

/* Doubles a step that is too short and bisects one that is too long. True if `trial` is lower. */
static bool search_line(struct lbfgs *lbfgs)
{
    const struct space *space = lbfgs->base.space;
    struct point *here = &lbfgs->here, *trial = &lbfgs->trial;
    double slope = space_dot(space, here->gradient, lbfgs->direction);
    if (!(slope < 0))
        return false;
    double length = 1, too_short = 0, too_long = INFINITY;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        space_combine(space, trial->weights, 1, here->weights, length, lbfgs->direction);
        evaluate(&lbfgs->base, trial);
        if (!(trial->value <= here->value + sufficient_decrease * length * slope))
            too_long = length;
        else if (space_dot(space, trial->gradient, lbfgs->direction) <
                 sufficient_flattening * slope)
            too_short = length;
        else
            break;
        length = isinf(too_long) ? 2 * length : (too_short + too_long) / 2;
    }
    return trial->value < here->value;
}

static void move_to_trial(struct lbfgs *lbfgs)
{
    const struct space *space = lbfgs->base.space;
    struct point *here = &lbfgs->here, *trial = &lbfgs->trial;
    size_t history = lbfgs->base.settings.history;
    struct pair *pair = &lbfgs->pairs[lbfgs->next];
    space_combine(space, pair->step, 1, trial->weights, -1, here->weights);
    space_combine(space, pair->change, 1, trial->gradient, -1, here->gradient);
    pair->curvature = space_dot(space, pair->step, pair->change);
    lbfgs->next = (lbfgs->next + 1) % history;
    lbfgs->count = pair->curvature > 0 ? lbfgs->count + (lbfgs->count < history) : 0;

    space_scale(space, here->weights, 1, trial->weights);
    space_scale(space, here->gradient, 1, trial->gradient);
    here->loss = trial->loss;
    here->value = trial->value;
}

static double epoch(struct optimizer *optimizer)
{
    struct lbfgs *lbfgs = (struct lbfgs *)optimizer;
    struct objective *objective = optimizer->objective;
    if (!lbfgs->evaluated)
        evaluate(optimizer, &lbfgs->here);
    choose_direction(lbfgs);
    if (search_line(lbfgs))
        move_to_trial(lbfgs);
    else
        lbfgs->count = 0;
    if (objective->constrain)
        objective->constrain(objective, optimizer->weights);
    lbfgs->evaluated = !objective->noisy && !objective->constrain;

    double mean = 0;
    optimizer_tally(optimizer, &mean, lbfgs->here.loss, objective->rows);
    return mean;
}

/* The history is not part of its memory: it would make a saved model twenty times as large. */
const struct optimizer_type optimizer_lbfgs = {
    .size = sizeof(struct lbfgs), .scratch = scratch, .start = start, .stop = stop, .epoch = epoch};
