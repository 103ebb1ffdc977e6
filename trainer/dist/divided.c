/* --distribute model. Every rank runs the ordinary training in step with the others, on a net of
 * which it holds only its own units' weights. What travels is activity, never weights: after each
 * layer all ranks get each other's outputs, and on the way back each gets the sum of the deltas
 * for its own units. Any optimizer works, because its dot products are summed over the ranks. */
#include "core/memory.h"
#include "trainer/dist/world.h"

#include <string.h>
#include <sys/param.h>

/* Where each rank's floats lie in a buffer, as MPI's collectives want it. */
struct packing {
    int *counts, *places;
    float *floats;
    size_t capacity;
};

struct division {
    struct peers peers;
    struct company company;
    struct group group;
    struct training *training;
    struct packing sent, received;

    /* While a model is saved: the piece that comes next. */
    const struct model *model;
    size_t vector, layer, panel;
};

static struct share columns_of(const struct peers *peers, size_t units, size_t rank)
{
    struct share share = net_share(units, rank, peers->count);
    return (struct share){share.first, padded(share.count)};
}

/* Ranks are given their counts in order. */
static void allot(struct packing *packing, size_t rank, size_t count)
{
    size_t place = rank ? (size_t)packing->places[rank - 1] + (size_t)packing->counts[rank - 1] : 0;
    packing->places[rank] = (int)place;
    packing->counts[rank] = (int)count;
    RESERVE(packing->floats, packing->capacity, place + count + 1);
}

static struct matrix block_of(const struct packing *packing, size_t rank, size_t width)
{
    return (struct matrix){packing->floats + packing->places[rank], width};
}

static void copy_block(struct matrix to, struct matrix from, size_t rows, size_t width)
{
    for (size_t row = 0; row < rows; row++)
        memcpy(matrix_row(to, row), matrix_row(from, row), width * sizeof(float));
}

static void gather(const struct peers *peers, struct matrix values, size_t rows, size_t units)
{
    struct division *self = (struct division *)peers;
    struct packing *all = &self->received;
    for (size_t rank = 0; rank < peers->count; rank++)
        allot(all, rank, rows * columns_of(peers, units, rank).count);
    struct share own = columns_of(peers, units, peers->rank);
    copy_block(block_of(all, peers->rank, own.count), matrix_from(values, 0, own.first), rows,
               own.count);

    MPI_Request request;
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, all->floats, all->counts, all->places, MPI_FLOAT,
                    MPI_COMM_WORLD, &request);
    world_await(self->group.world, &request);
    for (size_t rank = 0; rank < peers->count; rank++) {
        struct share share = columns_of(peers, units, rank);
        if (rank != peers->rank)
            copy_block(matrix_from(values, 0, share.first), block_of(all, rank, share.count), rows,
                       share.count);
    }
}

/* The sums are taken here, in the order of ranks, so that a run can be repeated to the bit. */
static void sum(const struct peers *peers, struct matrix values, size_t rows, size_t units)
{
    struct division *self = (struct division *)peers;
    struct packing *sent = &self->sent, *received = &self->received;
    struct share own = columns_of(peers, units, peers->rank);
    for (size_t rank = 0; rank < peers->count; rank++) {
        struct share share = columns_of(peers, units, rank);
        size_t travelling = rank == peers->rank ? 0 : rows;
        allot(sent, rank, travelling * share.count);
        allot(received, rank, travelling * own.count);
        copy_block(block_of(sent, rank, share.count), matrix_from(values, 0, share.first),
                   travelling, share.count);
    }

    MPI_Request request;
    MPI_Ialltoallv(sent->floats, sent->counts, sent->places, MPI_FLOAT, received->floats,
                   received->counts, received->places, MPI_FLOAT, MPI_COMM_WORLD, &request);
    world_await(self->group.world, &request);
    sweep_kernel *combine = self->training->engine->kernels->vectors->combine;
    for (size_t rank = 0; rank < peers->count; rank++) {
        for (size_t row = 0; rank != peers->rank && row < rows; row++) {
            float *total = matrix_row(values, row) + own.first;
            combine(&(struct operands){total, total,
                                       matrix_row(block_of(received, rank, own.count), row), 1, 1},
                    0, own.count);
        }
    }
}

/* A line of columns always lies within one panel, whether the layer is divided or whole. */
static struct matrix line_at(const struct layer *layer, const float *vector, size_t unit)
{
    struct panel panel = panel_holding(layer->own.count, unit - layer->own.first);
    return (struct matrix){(float *)vector + layer_place(layer, 0, unit), panel.width};
}

static void take_share(struct company *company, float *own, const float *whole)
{
    const struct net *net = &((struct division *)company->context)->training->net;
    struct net undivided = net_lay_out(&net->shape, NULL);
    for (size_t i = 0; i < net->shape.layers; i++) {
        const struct layer *layer = &net->layers[i];
        for (size_t unit = layer->own.first; unit < layer->own.first + layer->own.count;
             unit += LINE)
            copy_block(line_at(layer, own, unit), line_at(&undivided.layers[i], whole, unit),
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
        allot(lines, rank, low < high ? (high - low) * layer->rows : 0);
        for (size_t unit = low; rank == peers->rank && unit < high; unit += LINE)
            copy_block((struct matrix){lines->floats + (unit - panel.first) * layer->rows, LINE},
                       line_at(layer, vector, unit), layer->rows, LINE);
    }
    MPI_Request request;
    MPI_Igatherv(peers->rank ? lines->floats + lines->places[peers->rank] : MPI_IN_PLACE,
                 lines->counts[peers->rank], MPI_FLOAT, lines->floats, lines->counts, lines->places,
                 MPI_FLOAT, 0, MPI_COMM_WORLD, &request);
    world_await(self->group.world, &request);
    allot(result, 0, layer->rows * panel.width);
    for (size_t line = 0; !peers->rank && line < panel.width / LINE; line++)
        copy_block((struct matrix){result->floats + line * LINE, panel.width},
                   (struct matrix){lines->floats + line * line_size, LINE}, layer->rows, LINE);
    return result->floats;
}

static const float *next_piece(void *context, size_t *count)
{
    struct division *self = context;
    const struct model *model = self->model;
    const struct net *net = &self->training->net;
    self->vector += self->vector == 1 && model->last == model->best;
    if (self->vector == 2 + model->memory_vectors)
        return NULL;
    const float *vector = self->vector == 0   ? model->best
                          : self->vector == 1 ? model->last
                                              : model->memory + (self->vector - 2) * net->size;
    const struct layer *layer = &net->layers[self->layer];
    struct panel panel = panel_at(layer->units, self->panel);
    self->panel = (self->panel + 1) % panel_count(layer->units);
    self->layer = (self->layer + !self->panel) % net->shape.layers;
    self->vector += !self->panel && !self->layer;
    *count = layer->rows * panel.width;
    return unite_panel(self, vector, layer, panel);
}

static bool write_model(struct company *company, struct model *model, const char *path,
                        struct error *error)
{
    struct division *self = company->context;
    self->model = model;
    self->vector = 0;
    model->next_piece = next_piece;
    model->context = self;
    bool written = self->peers.rank || model_write(model, path, error);
    for (size_t count; next_piece(self, &count);)
        ;
    return group_total(&self->group, !written) == 0 ||
           (written && fail_as(error, ERROR_FAILED, "rank 0 failed"));
}

static struct packing packing_for(size_t ranks)
{
    return (struct packing){.counts = NEW(int, ranks), .places = NEW(int, ranks)};
}

static void packing_clear(struct packing *packing)
{
    free(packing->counts);
    free(packing->places);
    free(packing->floats);
}

bool train_divided(struct world *world, struct training *training, struct error *error)
{
    struct division self = {
        .peers = {world->rank, world->ranks, gather, sum},
        .company = {.context = &self,
                    .peers = world->ranks > 1 ? &self.peers : NULL,
                    .take_share = take_share,
                    .write_model = write_model},
        .group = {world, MPI_COMM_WORLD, world->ranks},
        .training = training,
        .sent = packing_for(world->ranks),
        .received = packing_for(world->ranks),
    };
    training_build(training, &self.company);
    struct space *space = &learner_objective(training->learner)->space;
    space->total = group_total;
    space->context = &self.group;

    FILE *quiet = fopen("/dev/null", "we");
    bool trained =
        training_run(training, world->rank ? quiet : stdout, world->rank ? quiet : stderr, error);
    fclose(quiet);
    packing_clear(&self.sent);
    packing_clear(&self.received);
    return trained;
}
