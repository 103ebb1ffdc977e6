/* First weights. Whatever the distribution, a unit's sum starts with the spread that suits its
 * non-linearity. With sigmoid units and `sparse` that is Martens' recipe: 15 weights from N(0, 1).
 * Biases start at zero. */
#include "trainer/kernels/random.h"
#include "trainer/net/net.h"

#include <math.h>
#include <sys/param.h>

enum { SPARSE_CONNECTIONS = 15, POOL_SIZE = 4096 };

/* Weights are drawn from a pool of deviates with variance 1: a logarithm for each of millions of
 * weights would take longer than all the rest of a trial's start. */
struct source {
    float pool[POOL_SIZE];
    bool sparse;
    const struct layer *layer;
    uint64_t key;
    float *weights;
};

static void fill_pool(float *pool, enum weight_law law, uint64_t key)
{
    for (size_t i = 0; i < POOL_SIZE; i += 2) {
        double u = random_fraction(random_at(key, i)), v = random_fraction(random_at(key, i + 1));
        pool[i] = law == LAW_UNIFORM ? sqrt(3) * u : sqrt(-2 * log(u)) * cos(2 * M_PI * v);
        pool[i + 1] = -pool[i];
    }
}

static float deviate(const struct source *source, size_t row, size_t unit)
{
    return source->pool[random_at(source->key, row * source->layer->units + unit) % POOL_SIZE];
}

static void connect_all(const struct source *source, size_t first_row, size_t rows, float spread)
{
    const struct layer *layer = source->layer;
    for (size_t index = 0; index < panel_count(layer->own.count); index++) {
        struct panel panel = panel_at(layer->own.count, index);
        size_t first = layer->own.first + panel.first;
        size_t units = MIN(panel.width, layer->own.count - panel.first);
        for (size_t row = first_row; row < first_row + rows; row++) {
            float *weights = source->weights + layer_place(layer, row, first);
            for (size_t i = 0; i < units; i++)
                weights[i] = spread * deviate(source, row, first + i);
        }
    }
}

/* Floyd's way of choosing distinct rows. */
static void connect_few(const struct source *source, size_t first_row, size_t rows, float spread)
{
    const struct layer *layer = source->layer;
    for (size_t unit = layer->own.first; unit < layer->own.first + layer->own.count; unit++) {
        uint64_t key = random_at(~source->key, first_row * layer->units + unit);
        for (size_t last = rows - SPARSE_CONNECTIONS; last < rows; last++) {
            size_t row = first_row + random_below(random_at(key, last), last + 1);
            if (source->weights[layer_place(layer, row, unit)] != 0)
                row = first_row + last;
            source->weights[layer_place(layer, row, unit)] = spread * deviate(source, row, unit);
        }
    }
}

static void connect(const struct source *source, size_t first_row, size_t rows, double gain)
{
    if (source->sparse && rows > SPARSE_CONNECTIONS)
        connect_few(source, first_row, rows, gain / sqrt(SPARSE_CONNECTIONS));
    else
        connect_all(source, first_row, rows, gain / sqrt((double)rows));
}

/* ReLU passes on half of its input's power, and a sigmoid has a quarter of tanh's slope. */
static double gain_of(const struct shape *shape, size_t index)
{
    if (index + 1 == shape->layers && shape->loss != LOSS_LOGISTIC)
        return 1;
    if (shape->activation == ACTIVATION_SIGMOID)
        return sqrt(SPARSE_CONNECTIONS);
    bool recurrent = index == 0 && shape->steps;
    return shape->activation == ACTIVATION_RELU && !recurrent ? M_SQRT2 : 1;
}

void net_initialize(const struct net *net, const struct initialization *how, float *weights)
{
    uint64_t key = random_at(how->seed, STREAM_WEIGHTS);
    struct source source = {.sparse = how->law == LAW_SPARSE, .weights = weights};
    fill_pool(source.pool, how->law, random_at(key, MOST_LAYERS));
    for (size_t i = 0; i < net->shape.layers; i++) {
        const struct layer *layer = source.layer = &net->layers[i];
        double gain = how->scale * gain_of(&net->shape, i);
        source.key = random_at(key, i);
        if (layer->lead > 1)
            connect(&source, 0, layer->lead - 1, gain);
        connect(&source, layer->lead, layer->rows - layer->lead, gain);
    }
}
