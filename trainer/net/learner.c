#include "trainer/net/learner.h"

#include "core/memory.h"

struct learner {
    struct objective objective;
    const struct dataset *data;
    struct workspace *workspace;
    float *gradient; /* for descent on batches of several chunks */

    /* What `linearize` fixed: the outputs of every chunk of its batch. */
    const float *linearized_weights;
    struct batch linearized;
    struct trace **kept;
    size_t kept_count, kept_capacity;
};

static struct chunk training_chunk(const struct learner *learner, const float *weights,
                                   struct batch batch, size_t index)
{
    return chunk_of(learner->workspace, weights, &learner->data->train, batch, index);
}

static double loss(struct objective *self, const float *weights, struct batch batch)
{
    struct learner *learner = (struct learner *)self;
    double mean = 0;
    for (size_t i = 0; i < chunk_count(learner->workspace, batch); i++) {
        struct chunk chunk = training_chunk(learner, weights, batch, i);
        mean += chunk_judge(&chunk);
    }
    return mean;
}

static double backpropagate(struct learner *learner, const float *weights, struct batch batch,
                            struct destination destination, const struct update *update)
{
    double mean = 0;
    for (size_t i = 0, count = chunk_count(learner->workspace, batch); i < count; i++) {
        struct chunk chunk = training_chunk(learner, weights, batch, i);
        mean += chunk_judge(&chunk);
        destination.accumulate = i > 0;
        destination.update = i + 1 == count ? update : nullptr;
        pass_backward(&chunk.pass, &destination);
    }
    return mean;
}

static double gradient(struct objective *self, const float *weights, struct batch batch, float *sum,
                       float *squares)
{
    struct destination destination = {.gradient = sum, .squares = squares};
    double mean = backpropagate((struct learner *)self, weights, batch, destination, nullptr);
    if (squares) /* each carries its case's share twice */
        space_scale(&self->space, squares, (float)batch.count, squares);
    return mean;
}

static double descend(struct objective *self, const float *weights, struct batch batch,
                      const struct update *update)
{
    struct learner *learner = (struct learner *)self;
    float *sum = chunk_count(learner->workspace, batch) > 1 ? learner->gradient : nullptr;
    return backpropagate(learner, weights, batch, (struct destination){.gradient = sum}, update);
}

static struct chunk kept_chunk(const struct learner *learner, size_t index)
{
    struct chunk chunk =
        training_chunk(learner, learner->linearized_weights, learner->linearized, index);
    chunk.pass.outputs = learner->kept[index];
    return chunk;
}

static void linearize(struct objective *self, const float *weights, struct batch batch)
{
    struct learner *learner = (struct learner *)self;
    const struct workspace *workspace = learner->workspace;
    learner->linearized_weights = weights;
    learner->linearized = batch;
    for (size_t i = 0; i < chunk_count(workspace, batch); i++) {
        if (i == learner->kept_count) {
            RESERVE(learner->kept, learner->kept_capacity, i + 1);
            learner->kept[learner->kept_count++] =
                trace_create(workspace->net, workspace->capacity);
        }
        struct chunk chunk = kept_chunk(learner, i);
        chunk_judge(&chunk);
    }
}

static void curve(struct objective *self, const float *direction, float structural, float *product)
{
    struct learner *learner = (struct learner *)self;
    for (size_t i = 0; i < chunk_count(learner->workspace, learner->linearized); i++) {
        struct chunk chunk = kept_chunk(learner, i);
        pass_change(&chunk.pass, direction);
        chunk_curve(&chunk);
        pass_backward(&chunk.pass, &(struct destination){.gradient = product,
                                                         .accumulate = i > 0,
                                                         .structural = structural * chunk.share});
    }
}

static void constrain(struct objective *self, float *weights)
{
    const struct workspace *workspace = ((struct learner *)self)->workspace;
    net_limit_norms(workspace->net, workspace->engine, workspace->regularization.max_norm, weights);
}

double learner_floats(const struct net *net, size_t linearized)
{
    size_t capacity = workspace_capacity(net), traces = 3 + divide_up(linearized, capacity);
    return (double)traces * (double)trace_floats(net, capacity);
}

struct learner *learner_create(const struct net *net, const struct dataset *data,
                               const struct regularization *regularization, struct engine *engine)
{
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
                      .constrain = regularization->max_norm ? constrain : nullptr},
        .data = data,
        .workspace = workspace_create(net, engine, regularization),
        .gradient = floats_create(net->size),
    };
    return learner;
}

void learner_destroy(struct learner *learner)
{
    if (!learner)
        return;
    for (size_t i = 0; i < learner->kept_count; i++)
        trace_destroy(learner->kept[i]);
    free(learner->kept);
    floats_destroy(learner->gradient);
    workspace_destroy(learner->workspace);
    free(learner);
}

struct objective *learner_objective(struct learner *learner)
{
    return &learner->objective;
}

static double error_of(const struct learner *learner, const struct chunk *chunk, size_t row)
{
    const struct workspace *workspace = learner->workspace;
    struct verdict verdict = chunk_verdict(chunk, row);
    if (workspace->net->shape.loss == LOSS_SOFTMAX)
        return workspace->scores[row].error;
    if (workspace->net->shape.reconstructs)
        return workspace->scores[row].error / (double)verdict.width;
    double sum = 0;
    for (size_t i = 0; i < verdict.width; i++) {
        double miss = verdict.outputs[i] - verdict.targets[i];
        miss *= learner->data->target_scale[i];
        sum += miss * miss;
    }
    return sum / (double)verdict.width;
}

struct score learner_evaluate(struct learner *learner, const float *weights,
                              const struct rows *rows, struct batch batch)
{
    struct score total = {};
    for (size_t i = 0; i < chunk_count(learner->workspace, batch); i++) {
        struct chunk chunk = chunk_of(learner->workspace, weights, rows, batch, i);
        chunk_judge(&chunk);
        for (size_t row = 0; row < chunk.batch.count; row++) {
            total.loss += learner->workspace->scores[row].loss;
            total.error += error_of(learner, &chunk, row);
        }
    }
    return total;
}

void learner_predict(struct learner *learner, const float *weights, FILE *stream)
{
    const struct workspace *workspace = learner->workspace;
    struct batch all = {.count = learner->data->test.count};
    for (size_t i = 0; i < chunk_count(workspace, all); i++) {
        struct chunk chunk = chunk_of(workspace, weights, &learner->data->test, all, i);
        if (workspace->net->shape.reconstructs)
            chunk_judge(&chunk); /* which turns sums into pixels */
        else
            chunk_feed(&chunk);
        for (size_t row = 0; row < chunk.batch.count; row++)
            dataset_print_prediction(learner->data, chunk_verdict(&chunk, row).outputs, stream);
    }
}
