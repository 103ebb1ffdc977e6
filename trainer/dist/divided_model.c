/* A saved model is always undivided. Each rank picks its own units out of one, and to write one
 * they bring rank 0 a panel at a time, so that no rank ever holds all the weights. */
#include "trainer/dist/divided.h"

#include <sys/param.h>

/* A line of columns always lies within one panel, whether the layer is divided or whole. */
static struct matrix line_at(const struct layer *layer, const float *vector, size_t unit)
{
    struct panel panel = panel_holding(layer->own.count, unit - layer->own.first);
    return (struct matrix){(float *)vector + layer_place(layer, 0, unit), panel.width};
}

void divided_take_share(struct company *company, float *own, const float *whole)
{
    const struct net *net = &((struct division *)company->context)->training->net;
    struct net undivided = net_lay_out(&net->shape, nullptr);
    for (size_t i = 0; i < net->shape.layers; i++) {
        const struct layer *layer = &net->layers[i];
        for (size_t unit = layer->own.first; unit < layer->own.first + layer->own.count;
             unit += LINE)
            matrix_copy(line_at(layer, own, unit), line_at(&undivided.layers[i], whole, unit),
                        layer->rows, LINE);
    }
}

/* Brings one panel of the undivided layer to rank 0. It travels as lines, one after another. */
static const float *unite_panel(struct division *self, const float *vector,
                                const struct layer *layer, struct panel panel)
{
    const struct peers *peers = &self->peers;
    struct packing *lines = &self->received, *result = &self->sent;
    size_t end = panel.first + panel.width, line_size = layer->rows * LINE;
    for (size_t rank = 0; rank < peers->count; rank++) {
        struct share share = columns_of(peers, layer->units, rank);
        size_t low = MAX(share.first, panel.first), high = MIN(share.first + share.count, end);
        packing_allot(lines, rank, low < high ? (high - low) * layer->rows : 0);
        for (size_t unit = low; rank == peers->rank && unit < high; unit += LINE)
            matrix_copy((struct matrix){lines->floats + (unit - panel.first) * layer->rows, LINE},
                        line_at(layer, vector, unit), layer->rows, LINE);
    }
    MPI_Request request;
    MPI_Igatherv(peers->rank ? lines->floats + lines->places[peers->rank] : MPI_IN_PLACE,
                 lines->counts[peers->rank], MPI_FLOAT, lines->floats, lines->counts, lines->places,
                 MPI_FLOAT, 0, MPI_COMM_WORLD, &request);
    world_await(self->group.world, &request);
    packing_allot(result, 0, layer->rows * panel.width);
    for (size_t line = 0; !peers->rank && line < panel.width / LINE; line++)
        matrix_copy((struct matrix){result->floats + line * LINE, panel.width},
                    (struct matrix){lines->floats + line * line_size, LINE}, layer->rows, LINE);
    return result->floats;
}

/* The panel of a model that is to be written next. */
struct cursor {
    struct division *division;
    const struct model *model;
    size_t vector, layer, panel;
};

/* The vectors in the file's order; nullptr after the last. */
static const float *vector_of(const struct model *model, size_t index, size_t size)
{
    size_t weights = model->last == model->best ? 1 : 2;
    if (index < weights)
        return index ? model->last : model->best;
    return index - weights < model->memory_vectors ? model->memory + (index - weights) * size
                                                   : nullptr;
}

static const float *next_piece(void *context, size_t *count)
{
    struct cursor *at = context;
    const struct net *net = &at->division->training->net;
    const float *vector = vector_of(at->model, at->vector, net->size);
    if (!vector)
        return nullptr;
    const struct layer *layer = &net->layers[at->layer];
    struct panel panel = panel_at(layer->units, at->panel);
    at->panel = (at->panel + 1) % panel_count(layer->units);
    at->layer = (at->layer + !at->panel) % net->shape.layers;
    at->vector += !at->panel && !at->layer;
    *count = layer->rows * panel.width;
    return unite_panel(at->division, vector, layer, panel);
}

bool divided_write_model(struct company *company, struct model *model, const char *path,
                         struct error *error)
{
    struct division *self = company->context;
    struct cursor cursor = {.division = self, .model = model};
    model->next_piece = next_piece;
    model->context = &cursor;
    bool written = self->peers.rank || model_write(model, path, error);
    /* Every rank takes part in every piece, even if rank 0 could not open the file. */
    for (size_t count; next_piece(&cursor, &count);)
        continue;
    return group_total(&self->group, !written) == 0 ||
           (written && fail_as(error, ERROR_FAILED, "rank 0 failed"));
}
