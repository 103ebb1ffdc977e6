#include "trainer/net/learner.h"

#include "core/memory.h"

#include <string.h>
#include <sys/param.h>

/* Enough rows to repay loading the weights. A recurrent net keeps every step of each. */
enum { CHUNK_ROWS = 264, RECURRENT_CHUNK_ROWS = 120 };

struct learner {
    struct objective objective;
    const struct net *net;
    const struct dataset *data;
    struct regularization regularization;
    struct engine *engine;

    size_t capacity;
    struct trace *outputs, *deltas, *changes;
    struct matrix targets;
    struct score *scores;
    float *gradient; /* for descent on batches of several chunks */

    /* What `linearize` fixed: the outputs of every chunk of its batch. */
    const float *linearized_weights;
    struct batch linearized;
    struct trace **kept;
    size_t kept_count, kept_capacity;
};

/* Some rows on their way through the net. */
struct chunk {
    struct learner *learner;
    struct pass pass;
    const struct rows *rows;
    struct batch batch;
    float share; /* of each case in the objective */
};

static size_t chunk_count(const struct learner *learner, struct batch batch)
{
    return divide_up(batch.count, learner->capacity);
}

static struct chunk chunk_of(struct learner *learner, const float *weights, const struct rows *rows,
                             struct batch batch, size_t index)
{
    size_t size = divide_up(batch.count, chunk_count(learner, batch));
    float keep = batch.noise ? 1 - learner->regularization.dropout : 1;
    return (struct chunk){
        .learner = learner,
        .pass = {learner->engine, weights, learner->outputs, learner->deltas, learner->changes, keep},
        .rows = rows,
        .batch = {batch.order, batch.first + index * size, MIN(size, batch.count - index * size),
                  batch.noise},
        .share = 1 / (float)batch.count,
    };
}

static size_t output_count(const struct net *net)
{
    return net->shape.units[net->shape.layers - 1];
}

static float *last_level(const struct trace *trace, size_t row)
{
    return matrix_row(trace->levels[trace->net->shape.layers], row);
}

static void copy_targets(const struct chunk *chunk)
{
    const struct net *net = chunk->learner->net;
    size_t width = output_count(net);
    for (size_t i = 0; i < chunk->batch.count; i++) {
        const float *targets = net->shape.reconstructs
                                   ? matrix_row(chunk->pass.outputs->levels[net->shape.frozen], i)
                                   : chunk->rows->targets + batch_row(chunk->batch, i) * width;
        memcpy(matrix_row(chunk->learner->targets, i), targets, width * sizeof *targets);
    }
}

static void feed_forward(const struct chunk *chunk)
{
    const struct learner *learner = chunk->learner;
    const struct shape *shape = &learner->net->shape;
    const struct pass *pass = &chunk->pass;
    trace_gather(pass->outputs, learner->engine, chunk->rows, chunk->batch);
    pass_forward(pass, 0, shape->frozen);
    if (shape->reconstructs || (shape->loss == LOSS_SQUARED && chunk->rows->targets))
        copy_targets(chunk);
    if (chunk->batch.noise && learner->regularization.input_dropout)
        pass_thin(pass, shape->frozen,
                  shape->frozen ? shape->units[shape->frozen - 1] : chunk->rows->width,
                  1 - learner->regularization.input_dropout);
    if (shape->steps)
        trace_unroll(pass->outputs, chunk->rows, chunk->batch);
    pass_forward(pass, shape->frozen, net_links(learner->net));
}

static const struct loss_kernels *loss_of(const struct learner *learner)
{
    return &learner->engine->kernels->losses[learner->net->shape.loss];
}

static struct verdict verdict_of(const struct chunk *chunk, size_t row)
{
    return (struct verdict){
        .outputs = last_level(chunk->pass.outputs, row),
        .width = output_count(chunk->learner->net),
        .deltas = last_level(chunk->pass.deltas, row),
        .share = chunk->share,
        .targets = matrix_row(chunk->learner->targets, row),
    };
}

static void judge_cases(void *context, size_t first, size_t count)
{
    const struct chunk *chunk = context;
    for (size_t row = first; row < first + count; row++) {
        struct verdict verdict = verdict_of(chunk, row);
        if (chunk->learner->net->shape.loss == LOSS_SOFTMAX)
            verdict.class = (size_t)chunk->rows->classes[batch_row(chunk->batch, row)];
        chunk->learner->scores[row] = loss_of(chunk->learner)->judge(&verdict);
    }
}

/* Returns the chunk's part of its batch's mean loss. */
static double judge(struct chunk *chunk)
{
    struct learner *learner = chunk->learner;
    feed_forward(chunk);
    engine_divide(learner->engine, chunk->batch.count, output_count(learner->net), judge_cases,
                  chunk);
    double loss = 0;
    for (size_t row = 0; row < chunk->batch.count; row++)
        loss += learner->scores[row].loss;
    return loss * chunk->share;
}

static double loss(struct objective *self, const float *weights, struct batch batch)
{
    struct learner *learner = (struct learner *)self;
    double mean = 0;
    for (size_t i = 0; i < chunk_count(learner, batch); i++) {
        struct chunk chunk = chunk_of(learner, weights, &learner->data->train, batch, i);
        mean += judge(&chunk);
    }
    return mean;
}

static double backpropagate(struct learner *learner, const float *weights, struct batch batch,
                            struct destination destination, const struct update *update)
{
    double mean = 0;
    for (size_t i = 0, count = chunk_count(learner, batch); i < count; i++) {
        struct chunk chunk = chunk_of(learner, weights, &learner->data->train, batch, i);
        mean += judge(&chunk);
        destination.accumulate = i > 0;
        destination.update = i + 1 == count ? update : NULL;
        pass_backward(&chunk.pass, &destination);
    }
    return mean;
}

static double gradient(struct objective *self, const float *weights, struct batch batch,
                       float *sum, float *squares)
{
    struct destination destination = {.gradient = sum, .squares = squares};
    double mean = backpropagate((struct learner *)self, weights, batch, destination, NULL);
    if (squares) /* each carries its case's share twice */
        space_scale(&self->space, squares, (float)batch.count, squares);
    return mean;
}

static double descend(struct objective *self, const float *weights, struct batch batch,
                      const struct update *update)
{
    struct learner *learner = (struct learner *)self;
    struct destination destination = {
        .gradient = chunk_count(learner, batch) > 1 ? learner->gradient : NULL};
    return backpropagate(learner, weights, batch, destination, update);
}

static struct chunk kept_chunk(struct learner *learner, size_t index)
{
    struct chunk chunk = chunk_of(learner, learner->linearized_weights, &learner->data->train,
                                  learner->linearized, index);
    chunk.pass.outputs = learner->kept[index];
    return chunk;
}

static void linearize(struct objective *self, const float *weights, struct batch batch)
{
    struct learner *learner = (struct learner *)self;
    learner->linearized_weights = weights;
    learner->linearized = batch;
    for (size_t i = 0; i < chunk_count(learner, batch); i++) {
        if (i == learner->kept_count) {
            RESERVE(learner->kept, learner->kept_capacity, ++learner->kept_count);
            learner->kept[i] = trace_create(learner->net, learner->capacity);
        }
        struct chunk chunk = kept_chunk(learner, i);
        judge(&chunk);
    }
}

static void curve_cases(void *context, size_t first, size_t count)
{
    const struct chunk *chunk = context;
    for (size_t row = first; row < first + count; row++) {
        struct verdict verdict = verdict_of(chunk, row);
        loss_of(chunk->learner)->curve(&verdict, last_level(chunk->pass.changes, row));
    }
}

static void curve(struct objective *self, const float *direction, float structural, float *product)
{
    struct learner *learner = (struct learner *)self;
    for (size_t i = 0; i < chunk_count(learner, learner->linearized); i++) {
        struct chunk chunk = kept_chunk(learner, i);
        pass_change(&chunk.pass, direction);
        engine_divide(learner->engine, chunk.batch.count, output_count(learner->net), curve_cases,
                      &chunk);
        pass_backward(&chunk.pass, &(struct destination){.gradient = product,
                                                         .accumulate = i > 0,
                                                         .structural = structural * chunk.share});
    }
}

static void constrain(struct objective *self, float *weights)
{
    const struct learner *learner = (struct learner *)self;
    net_limit_norms(learner->net, learner->engine, learner->regularization.max_norm, weights);
}

static size_t capacity_for(const struct net *net)
{
    return net->shape.steps ? RECURRENT_CHUNK_ROWS : CHUNK_ROWS;
}

double learner_floats(const struct net *net, size_t linearized)
{
    size_t traces = 3 + divide_up(linearized, capacity_for(net));
    return (double)traces * (double)trace_floats(net, capacity_for(net));
}

struct learner *learner_create(const struct net *net, const struct dataset *data,
                               const struct regularization *regularization, struct engine *engine)
{
    size_t capacity = capacity_for(net);
    size_t target_stride = padded(output_count(net));
    struct learner *learner = NEW(struct learner, 1);
    *learner = (struct learner){
        .objective = {.space = {.engine = engine, .size = net->size},
                      .rows = data->train.count,
                      .noisy = regularization->dropout || regularization->input_dropout,
                      .loss = loss,
                      .gradient = gradient,
                      .descend = descend,
                      .linearize = linearize,
                      .curve = curve,
                      .constrain = regularization->max_norm ? constrain : NULL},
        .net = net,
        .data = data,
        .regularization = *regularization,
        .engine = engine,
        .capacity = capacity,
        .outputs = trace_create(net, capacity),
        .deltas = trace_create(net, capacity),
        .changes = trace_create(net, capacity),
        .targets = {floats_create(capacity * target_stride), target_stride},
        .scores = NEW(struct score, capacity),
        .gradient = floats_create(net->size),
    };
    return learner;
}

void learner_destroy(struct learner *learner)
{
    if (!learner)
        return;
    trace_destroy(learner->outputs);
    trace_destroy(learner->deltas);
    trace_destroy(learner->changes);
    for (size_t i = 0; i < learner->kept_count; i++)
        trace_destroy(learner->kept[i]);
    free(learner->kept);
    floats_destroy(learner->targets.values);
    floats_destroy(learner->gradient);
    free(learner->scores);
    free(learner);
}

struct objective *learner_objective(struct learner *learner)
{
    return &learner->objective;
}

static double error_of(const struct chunk *chunk, size_t row)
{
    const struct learner *learner = chunk->learner;
    struct verdict verdict = verdict_of(chunk, row);
    if (learner->net->shape.loss == LOSS_SOFTMAX)
        return learner->scores[row].error;
    if (learner->net->shape.reconstructs)
        return learner->scores[row].error / (double)verdict.width;
    double sum = 0;
    for (size_t i = 0; i < verdict.width; i++) {
        double miss = (double)(verdict.outputs[i] - verdict.targets[i]) * learner->data->target_scale[i];
        sum += miss * miss;
    }
    return sum / (double)verdict.width;
}

struct score learner_evaluate(struct learner *learner, const float *weights,
                              const struct rows *rows, struct batch batch)
{
    struct score total = {0};
    for (size_t i = 0; i < chunk_count(learner, batch); i++) {
        struct chunk chunk = chunk_of(learner, weights, rows, batch, i);
        judge(&chunk);
        for (size_t row = 0; row < chunk.batch.count; row++) {
            total.loss += learner->scores[row].loss;
            total.error += error_of(&chunk, row);
        }
    }
    return total;
}

void learner_predict(struct learner *learner, const float *weights, FILE *stream)
{
    struct batch all = {.count = learner->data->test.count};
    for (size_t i = 0; i < chunk_count(learner, all); i++) {
        struct chunk chunk = chunk_of(learner, weights, &learner->data->test, all, i);
        if (learner->net->shape.reconstructs)
            judge(&chunk);
        else
            feed_forward(&chunk);
        for (size_t row = 0; row < chunk.batch.count; row++)
            dataset_print_prediction(learner->data, last_level(learner->outputs, row), stream);
    }
}
