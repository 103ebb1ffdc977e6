#include "trainer/net/trace.h"

#include "core/memory.h"
#include "trainer/kernels/random.h"

#include <assert.h>
#include <string.h>

struct level_layout {
    size_t margin, stride, rows;
};

static struct level_layout lay_out_level(const struct net *net, size_t level, size_t capacity)
{
    bool states = level == 1 && net->shape.steps;
    size_t margin = padded(states ? net->layers[0].lead : 1);
    size_t width = level ? net->layers[level - 1].units : net->shape.inputs * net_repeats(net);
    /* With an odd number of lines in a row, a column spreads over all the sets of a cache. */
    return (struct level_layout){margin, (margin + padded(width)) | LINE,
                                 capacity * (states ? net->shape.steps + 1 : 1)};
}

size_t trace_floats(const struct net *net, size_t capacity)
{
    size_t size = 2 * TILE_DEPTH; /* what kernels may touch past the end */
    for (size_t level = 0; level <= net->shape.layers; level++) {
        struct level_layout layout = lay_out_level(net, level, capacity);
        size += layout.rows * layout.stride + layout.margin;
    }
    return size;
}

struct trace *trace_create(const struct net *net, size_t capacity)
{
    struct trace *trace = NEW(struct trace, 1);
    trace->net = net;
    trace->capacity = capacity;
    trace->keys = NEW(uint64_t, capacity);
    float *next = trace->memory = floats_create(trace_floats(net, capacity));
    for (size_t level = 0; level <= net->shape.layers; level++) {
        struct level_layout layout = lay_out_level(net, level, capacity);
        trace->levels[level] = (struct matrix){next + layout.margin, layout.stride};
        next += layout.rows * layout.stride + layout.margin;
    }
    return trace;
}

void trace_destroy(struct trace *trace)
{
    if (!trace)
        return;
    floats_destroy(trace->memory);
    free(trace->keys);
    free(trace);
}

struct matrix trace_node(const struct trace *trace, size_t node, size_t cases)
{
    size_t steps = trace->net->shape.steps;
    if (steps && node <= steps)
        return matrix_from(trace->levels[1], node * cases, 0);
    return trace->levels[node + 1 - net_repeats(trace->net)];
}

struct gathering {
    struct trace *trace;
    const struct rows *rows;
    struct batch batch;
};

static void gather_cases(void *context, size_t first, size_t count)
{
    const struct gathering *gathering = context;
    struct trace *trace = gathering->trace;
    struct batch batch = gathering->batch;
    rows_gather(gathering->rows, batch.order, batch.first + first, count,
                matrix_row(trace->levels[0], first), trace->levels[0].stride);
    for (size_t i = first; i < first + count; i++)
        trace->keys[i] = random_at(batch.noise, batch_row(batch, i));
}

static void set_constants(struct trace *trace)
{
    for (size_t node = net_repeats(trace->net) - 1; node < net_links(trace->net); node++) {
        struct matrix values = trace_node(trace, node, trace->cases);
        for (size_t i = 0; i < trace->cases; i++)
            if (matrix_row(values, i)[-1] != 1) /* or other threads would lose their copies */
                matrix_row(values, i)[-1] = 1;
    }
}

void trace_gather(struct trace *trace, struct engine *engine, const struct rows *rows,
                  struct batch batch)
{
    assert(batch.count <= trace->capacity);
    trace->cases = batch.count;
    set_constants(trace);
    struct gathering gathering = {trace, rows, batch};
    engine_divide(engine, batch.count, rows->width, gather_cases, &gathering);
}

/* A short sequence starts late, so that all end together. Until then even its constant is zero. */
void trace_unroll(struct trace *trace, const struct rows *rows, struct batch batch)
{
    size_t steps = trace->net->shape.steps, inputs = trace->net->shape.inputs;
    for (size_t i = 0; i < batch.count; i++) {
        const float *sequence = matrix_row(trace->levels[0], i);
        size_t wait = rows->lengths ? steps - rows->lengths[batch_row(batch, i)] : 0;
        memset(matrix_row(trace->levels[1], i), 0, trace->net->layers[0].units * sizeof(float));
        for (size_t step = 0; step < steps; step++) {
            float *lead = matrix_row(trace->levels[1], step * batch.count + i) - (inputs + 1);
            for (size_t input = 0; input < inputs; input++)
                lead[input] = step < wait ? 0 : sequence[(step - wait) * inputs + input];
            lead[inputs] = step >= wait;
        }
    }
}
