#include "tests/unit/trainer/fixture.h"

#include "core/memory.h"
#include "trainer/kernels/random.h"

#include <assert.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

float random_signed(uint64_t *counter)
{
    return (float)(2 * random_fraction(random_at(7, ++*counter)) - 1);
}

float *random_weights(const struct net *net, uint64_t seed)
{
    float *weights = floats_create(net->size);
    net_initialize(net, &(struct initialization){LAW_NORMAL, 0.7, seed}, weights);
    for (const struct layer *layer = net->layers; layer < net->layers + net->shape.layers; layer++)
        for (size_t unit = layer->own.first; unit < layer->own.first + layer->own.count; unit++)
            weights[layer_place(layer, layer->lead - 1, unit)] =
                random_signed(&(uint64_t){seed * 1000 + unit}) / 4;
    return weights;
}

/* Half of the inputs are zero, and the targets follow from the others, so they can be learnt. */
static struct rows random_rows(const struct shape *shape, size_t count)
{
    size_t width = shape->inputs * MAX(shape->steps, 1), outputs = shape->units[shape->layers - 1];
    float *values = NEW(float, (count * width)), *targets = NEW(float, (count * outputs));
    int32_t *classes = NEW(int32_t, count);
    uint32_t *lengths = NEW(uint32_t, count);
    uint64_t counter = 0;
    for (size_t row = 0; row < count; row++) {
        float *inputs = values + row * width;
        lengths[row] = shape->steps - row % 2;
        for (size_t i = 0; i < (shape->steps ? lengths[row] * shape->inputs : width); i++)
            inputs[i] = fmaxf(random_signed(&counter), 0);
        for (size_t i = 0; i < outputs; i++) {
            targets[row * outputs + i] = inputs[i % width] - inputs[(i + 1) % width];
            classes[row] = inputs[i % width] > inputs[classes[row] % width] ? (int)i : classes[row];
        }
    }
    return (struct rows){count, width, classes, targets, lengths, STORAGE_FLOATS, .values = values};
}

struct fixture *fixture_create(const struct setting *setting, const struct kernels *kernels,
                               size_t threads, const struct peers *peers)
{
    struct fixture *fixture = NEW(struct fixture, 1);
    fixture->net = net_lay_out(&setting->shape, peers);
    fixture->data.train = random_rows(&setting->shape, setting->rows);
    fixture->regularization = setting->regularization;
    fixture->engine = engine_create(kernels ? kernels : kernels_find(nullptr, nullptr), threads);
    fixture->learner =
        learner_create(&fixture->net, &fixture->data, &setting->regularization, fixture->engine);
    fixture->objective = learner_objective(fixture->learner);
    fixture->weights = random_weights(&fixture->net, 1);
    return fixture;
}

void fixture_destroy(struct fixture *fixture)
{
    learner_destroy(fixture->learner);
    engine_destroy(fixture->engine);
    floats_destroy(fixture->weights);
    free((void *)fixture->data.train.values);
    free((void *)fixture->data.train.targets);
    free((void *)fixture->data.train.classes);
    free((void *)fixture->data.train.lengths);
    free(fixture);
}

struct plain_case {
    const struct fixture *fixture;
    const float *direction;
    double step;
    size_t row;
    uint64_t noise;
    struct plain_sums *result;
};

/* Multiplies by 0 or 1 / keep. Which units are dropped is the one thing asked of the kernels. */
static void thin(const struct plain_case *c, size_t level, double dropout, size_t count,
                 double *values, double *slopes)
{
    float factors[MOST_PLAIN_UNITS];
    for (size_t i = 0; i < padded(count); i++)
        factors[i] = 1;
    uint64_t key = random_at(c->noise, c->row);
    c->fixture->engine->kernels->units->activate(&(struct units){{factors, 0},
                                                                 1,
                                                                 padded(count),
                                                                 ACTIVATION_LINEAR,
                                                                 c->noise ? 1 - dropout : 1,
                                                                 &key,
                                                                 level * MOST_UNITS});
    for (size_t i = 0; i < count; i++) {
        values[i] *= factors[i];
        if (slopes)
            slopes[i] *= factors[i];
    }
}

/* `read` holds a number for each row of the layer. Replaces `values` by its outputs. */
static void plain_layer(const struct plain_case *c, size_t index, const double *read, bool dropped,
                        double *values)
{
    const struct layer *layer = &c->fixture->net.layers[index];
    size_t first = c->result->hidden += c->result->outputs;
    double *sums = c->result->sums + first, *slopes = c->result->slopes + first;
    c->result->outputs = layer->units;
    assert(first + layer->units <= MOST_PLAIN_UNITS);
    for (size_t unit = 0; unit < layer->units; unit++) {
        double z = 0;
        for (size_t row = 0; row < layer->rows; row++) {
            size_t place = layer_place(layer, row, unit);
            z += read[row] * (c->fixture->weights[place] + c->step * c->direction[place]);
        }
        double outputs[] = {fmax(z, 0), tanh(z), 1 / (1 + exp(-z)), z};
        double derivatives[] = {z > 0, 1 / pow(cosh(z), 2), 0.25 / pow(cosh(z / 2), 2), 1};
        sums[unit] = z;
        values[unit] = outputs[layer->activation];
        slopes[unit] = derivatives[layer->activation];
    }
    if (dropped && layer->activation != ACTIVATION_LINEAR)
        thin(c, index + 1, c->fixture->regularization.dropout, layer->units, values, slopes);
}

static void plain_recurrence(const struct plain_case *c, double *values)
{
    const struct shape *shape = &c->fixture->net.shape;
    size_t wait = shape->steps - c->fixture->data.train.lengths[c->row];
    double state[MOST_PLAIN_UNITS] = {};
    for (size_t step = 0; step < shape->steps; step++) {
        double read[MOST_PLAIN_UNITS] = {};
        if (step >= wait)
            memcpy(read, values + (step - wait) * shape->inputs, shape->inputs * sizeof *read);
        read[shape->inputs] = step >= wait;
        memcpy(read + shape->inputs + 1, state, shape->units[0] * sizeof *read);
        plain_layer(c, 0, read, step + 1 == shape->steps, state);
    }
    memcpy(values, state, sizeof state);
}

static double plain_loss(const struct plain_case *c, const double *sums, size_t count)
{
    const struct shape *shape = &c->fixture->net.shape;
    const struct rows *rows = &c->fixture->data.train;
    const float *targets = (shape->reconstructs ? rows->values : rows->targets);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        double target = targets[c->row * count + i];
        total += shape->loss == LOSS_SOFTMAX    ? exp(sums[i])
                 : shape->loss == LOSS_LOGISTIC ? log1p(exp(sums[i])) - target * sums[i]
                                                : pow(sums[i] - target, 2);
    }
    return shape->loss == LOSS_SOFTMAX ? log(total) - sums[rows->classes[c->row]] : total;
}

struct plain_sums plain_forward(const struct fixture *fixture, const float *direction, double step,
                                size_t row, uint64_t noise)
{
    const struct shape *shape = &fixture->net.shape;
    const struct rows *rows = &fixture->data.train;
    struct plain_sums result = {};
    struct plain_case c = {fixture, direction, step, row, noise, &result};
    double values[MOST_PLAIN_UNITS] = {}, read[MOST_PLAIN_UNITS + 1] = {1};
    for (size_t i = 0; i < rows->width; i++)
        values[i] = ((const float *)rows->values)[row * rows->width + i];
    thin(&c, 0, fixture->regularization.input_dropout, rows->width, values, nullptr);
    if (shape->steps)
        plain_recurrence(&c, values);
    for (size_t index = shape->steps ? 1 : 0; index < shape->layers; index++) {
        memcpy(read + 1, values, sizeof values);
        plain_layer(&c, index, read, true, values);
    }
    result.loss = plain_loss(&c, values, result.outputs);
    return result;
}
