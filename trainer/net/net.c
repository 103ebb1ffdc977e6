#include "trainer/net/net.h"

#include <string.h>
#include <sys/param.h>

bool shapes_equal(const struct shape *a, const struct shape *b)
{
    return a->inputs == b->inputs && a->steps == b->steps && a->layers == b->layers &&
           memcmp(a->units, b->units, a->layers * sizeof *a->units) == 0 &&
           a->activation == b->activation && a->loss == b->loss && a->code == b->code &&
           a->reconstructs == b->reconstructs && a->frozen == b->frozen;
}

struct share net_share(size_t units, size_t rank, size_t ranks)
{
    size_t lines = divide_up(units, LINE);
    size_t first = lines * rank / ranks * LINE, end = lines * (rank + 1) / ranks * LINE;
    return (struct share){first, MIN(end, units) - first};
}

struct net net_lay_out(const struct shape *shape, const struct peers *peers)
{
    struct net net = {.shape = *shape, .peers = peers};
    for (size_t i = 0; i < shape->layers; i++) {
        struct layer *layer = &net.layers[i];
        bool recurrent = i == 0 && shape->steps;
        bool linear = i + 1 == shape->layers || i + 1 == shape->code;
        layer->units = shape->units[i];
        layer->lead = recurrent ? shape->inputs + 1 : 1;
        layer->rows = layer->lead + (recurrent ? layer->units
                                     : i       ? shape->units[i - 1]
                                               : shape->inputs);
        layer->activation = linear ? ACTIVATION_LINEAR : shape->activation;
        layer->own = net_share(layer->units, peers ? peers->rank : 0, peers ? peers->count : 1);
        layer->offset = net.size;
        net.size += layer->rows * padded(layer->own.count);
        net.weight_count += layer->rows * layer->units;
    }
    return net;
}

size_t layer_place(const struct layer *layer, size_t row, size_t unit)
{
    size_t column = unit - layer->own.first;
    struct panel panel = panel_holding(layer->own.count, column);
    return layer->offset + panel_offset(panel, layer->rows, row) + column - panel.first;
}

struct limit {
    const struct vector_kernels *kernels;
    const struct layer *layer;
    float radius;
    float *weights;
};

static void limit_panels(void *context, size_t first, size_t count)
{
    const struct limit *limit = context;
    const struct layer *layer = limit->layer;
    for (size_t index = first; index < first + count; index++) {
        struct panel panel = panel_at(layer->own.count, index);
        limit->kernels->limit_norms(limit->weights + panel_offset(panel, layer->rows, 0),
                                    layer->rows, panel.width, layer->lead - 1, limit->radius);
    }
}

void net_limit_norms(const struct net *net, struct engine *engine, float radius, float *weights)
{
    for (const struct layer *layer = net->layers; layer < net->layers + net->shape.layers - 1;
         layer++) {
        struct limit limit = {engine->kernels->vectors, layer, radius, weights + layer->offset};
        engine_divide(engine, panel_count(layer->own.count), layer->rows * PANEL_WIDTH,
                      limit_panels, &limit);
    }
}
