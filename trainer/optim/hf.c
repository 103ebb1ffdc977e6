/* Hessian-free optimization (Martens 2010), with structural damping (Martens and Sutskever 2011).
 *
 * An update takes the gradient on a large batch, and minimizes a damped quadratic model whose
 * curvature comes from the first rows of that batch. It then backtracks through CG's iterates,
 * searches along the best, and damps more or less as the model proved wrong or right. One noise
 * serves the whole update, so under dropout all of these see the same thinned nets. */
#include "trainer/optim/cg.h"
#include "trainer/optim/optimizer.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_SHORTENINGS = 60 };
constexpr float warm_start_decay = 0.95f;
constexpr double shortening = 0.8;
constexpr double sufficient_decrease = 0.01;
constexpr double poor_ratio = 0.25;
constexpr double good_ratio = 0.75;
constexpr double damping_boost = 1.5;
constexpr double least_damping = 1e-10;
constexpr double most_damping = 1e10;

struct hf {
    struct optimizer base; /* its memory is CG's last solution */
    struct cg *cg;
    float *gradient, *preconditioner, *trial;
    float *curvature_gradient; /* for finite differences */
    struct batch batch, curvature_batch;
    double nudge; /* how far a finite difference moves the weights */
};

static size_t scratch(const struct optimizer_settings *settings)
{
    return 4 + cg_vectors(settings->cg_steps);
}

static void start(struct optimizer *optimizer)
{
    struct hf *hf = (struct hf *)optimizer;
    size_t size = optimizer->space->size;
    hf->cg = cg_create(optimizer->space, optimizer->settings.cg_steps);
    hf->gradient = floats_create(size);
    hf->trial = floats_create(size);
    if (optimizer->settings.preconditioner == PRECONDITIONER_FISHER)
        hf->preconditioner = floats_create(size);
    if (optimizer->settings.curvature == CURVATURE_FINITE_DIFFERENCE)
        hf->curvature_gradient = floats_create(size);
}

static void stop(struct optimizer *optimizer)
{
    struct hf *hf = (struct hf *)optimizer;
    cg_destroy(hf->cg);
    floats_destroy(hf->gradient);
    floats_destroy(hf->trial);
    floats_destroy(hf->preconditioner);
    floats_destroy(hf->curvature_gradient);
}

static void curve_by_gauss_newton(void *context, const float *direction, float *product)
{
    const struct optimizer *optimizer = context;
    double structural = optimizer->progress.damping * optimizer->settings.structural_damping;
    optimizer->objective->curve(optimizer->objective, direction, structural, product);
}

static void curve_by_difference(void *context, const float *direction, float *product)
{
    struct hf *hf = context;
    const struct space *space = hf->base.space;
    double length = sqrt(space_dot(space, direction, direction));
    double step = length > 0 ? hf->nudge / length : 1;
    space_combine(space, hf->trial, 1, hf->base.weights, step, direction);
    hf->base.objective->gradient(hf->base.objective, hf->trial, hf->curvature_batch, product,
                                 nullptr);
    space_combine(space, product, 1 / step, product, -1 / step, hf->curvature_gradient);
}

static struct quadratic build_model(struct hf *hf)
{
    const double relative_nudge = 1e-3; /* near the root of a float's precision */
    struct optimizer *optimizer = &hf->base;
    struct objective *objective = optimizer->objective;
    const struct space *space = optimizer->space;
    const float *weights = optimizer->weights;
    struct quadratic model = {hf->gradient, hf->preconditioner, curve_by_gauss_newton, hf,
                              optimizer->progress.damping + optimizer->settings.l2};
    if (hf->preconditioner)
        space_sweep(space, space->engine->kernels->vectors->precondition,
                    (struct operands){hf->preconditioner, hf->preconditioner, .a = model.damping});

    hf->curvature_batch = hf->batch;
    hf->curvature_batch.count = MIN(hf->batch.count, optimizer->settings.curvature_batch);
    if (hf->curvature_gradient) {
        objective->gradient(objective, weights, hf->curvature_batch, hf->curvature_gradient,
                            nullptr);
        hf->nudge = relative_nudge * (1 + sqrt(space_dot(space, weights, weights)));
        model.curve = curve_by_difference;
    } else {
        objective->linearize(objective, weights, hf->curvature_batch);
    }
    return model;
}

/* The objective at weights + length * step. A NaN counts as the worst of values. */
static double value_at(struct hf *hf, double length, const float *step)
{
    struct optimizer *optimizer = &hf->base;
    space_combine(optimizer->space, hf->trial, 1, optimizer->weights, length, step);
    double value = optimizer->objective->loss(optimizer->objective, hf->trial, hf->batch) +
                   optimizer_penalty(optimizer, hf->trial, nullptr);
    return isnan(value) ? INFINITY : value;
}

static const struct iterate *backtrack(struct hf *hf, double *value)
{
    const struct iterate *best = &hf->cg->iterates[hf->cg->count - 1];
    for (*value = value_at(hf, 1, best->x); best > hf->cg->iterates; best--) {
        double earlier = value_at(hf, 1, best[-1].x);
        if (earlier > *value)
            break;
        *value = earlier;
    }
    return best;
}

/* Levenberg and Marquardt's rule, on the change that the model foretold without its damping. */
static void adapt_damping(struct hf *hf, const struct iterate *step, double change)
{
    double *damping = &hf->base.progress.damping;
    double foretold = step->value - *damping / 2 * space_dot(hf->base.space, step->x, step->x);
    double ratio = change / foretold;
    if (!(foretold < 0 && ratio >= poor_ratio))
        *damping = fmin(*damping * damping_boost, most_damping);
    else if (ratio > good_ratio)
        *damping = fmax(*damping / damping_boost, least_damping);
}

static double search_line(struct hf *hf, const float *step, double before, double after)
{
    double slope = space_dot(hf->base.space, hf->gradient, step), length = 1;
    for (int tries = 0; !(after <= before + sufficient_decrease * length * slope); tries++) {
        if (tries == MOST_SHORTENINGS || !(slope < 0))
            return 0;
        length *= shortening;
        after = value_at(hf, length, step);
    }
    return length;
}

/* Returns the loss before the update. */
static double update(struct hf *hf, double pace)
{
    struct optimizer *optimizer = &hf->base;
    struct objective *objective = optimizer->objective;
    float *weights = optimizer->weights, *solution = optimizer->memory;
    double loss =
        objective->gradient(objective, weights, hf->batch, hf->gradient, hf->preconditioner);
    if (!isfinite(loss))
        return loss;
    double before = loss + optimizer_penalty(optimizer, weights, hf->gradient), after;

    struct quadratic model = build_model(hf);
    space_scale(optimizer->space, solution, warm_start_decay, solution);
    cg_solve(hf->cg, &model, solution);
    const struct iterate *step = backtrack(hf, &after);
    adapt_damping(hf, step, after - before);
    double length = search_line(hf, step->x, before, after);
    if (length > 0)
        space_combine(optimizer->space, weights, 1, weights, length * pace, step->x);
    if (objective->constrain)
        objective->constrain(objective, weights);
    return loss;
}

static double epoch(struct optimizer *optimizer)
{
    struct hf *hf = (struct hf *)optimizer;
    size_t rows = optimizer->objective->rows;
    size_t updates = divide_up(rows, optimizer->settings.gradient_batch);
    double mean = 0;
    optimizer_shuffle(optimizer);
    for (size_t i = 0; i < updates; i++) {
        size_t first = rows * i / updates, count = rows * (i + 1) / updates - first;
        hf->batch = optimizer_batch(optimizer, first, count);
        double loss = update(hf, optimizer_pace(optimizer, (double)i / (double)updates));
        if (!optimizer_tally(optimizer, &mean, loss, count))
            break;
    }
    return mean;
}

const struct optimizer_type optimizer_hf = {.memory = 1,
                                            .size = sizeof(struct hf),
                                            .scratch = scratch,
                                            .start = start,
                                            .stop = stop,
                                            .epoch = epoch};
