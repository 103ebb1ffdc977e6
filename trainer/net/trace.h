/* A number for every unit and every case of a few rows: their outputs, deltas or changes.
 *
 * The net is unrolled into a chain of nodes. Node 0 is the input, or a recurrent net's first state,
 * and link i computes node i + 1 from node i. A node's matrix has its layer's lead just before
 * column 0. The states of a recurrent layer lie one above the other, so that a single product sums
 * its gradient over all steps. */
#pragma once

#include "trainer/data/dataset.h"
#include "trainer/net/net.h"
#include "trainer/optim/objective.h"

struct trace {
    const struct net *net;
    size_t capacity, cases;
    struct matrix levels[MOST_LAYERS + 1]; /* the inputs as gathered, then each layer's units */
    float *memory;
    uint64_t *keys; /* of each case's dropout */
};

size_t trace_floats(const struct net *net, size_t capacity);
struct trace *trace_create(const struct net *net, size_t capacity);
void trace_destroy(struct trace *trace);

/* The node's matrix, when the trace holds `cases` rows. */
struct matrix trace_node(const struct trace *trace, size_t node, size_t cases);

/* Gathers a batch that fits into level 0, and draws its keys. */
void trace_gather(struct trace *trace, struct engine *engine, const struct rows *rows,
                  struct batch batch);

/* For a recurrent net: hands each step its inputs from level 0. */
void trace_unroll(struct trace *trace, const struct rows *rows, struct batch batch);

/* How many links the first layer makes. */
static inline size_t net_repeats(const struct net *net)
{
    return net->shape.steps ? net->shape.steps : 1;
}

static inline size_t net_links(const struct net *net)
{
    return net_repeats(net) + net->shape.layers - 1;
}

/* The index of a link's layer. */
static inline size_t net_layer_of(const struct net *net, size_t link)
{
    return link < net_repeats(net) ? 0 : link + 1 - net_repeats(net);
}

static inline size_t batch_row(struct batch batch, size_t index)
{
    return batch.order ? batch.order[batch.first + index] : batch.first + index;
}
