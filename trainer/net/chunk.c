#include "trainer/net/chunk.h"

#include "core/memory.h"

#include <string.h>
#include <sys/param.h>

/* Enough rows to repay loading the weights; fewer for a recurrent net, which keeps every step of
 * each, and for rows so wide that they would outweigh the model. */
enum { CHUNK_ROWS = 264, RECURRENT_CHUNK_ROWS = 120, FEWEST_ROWS = 12, TRACE_FLOATS = 1 << 23 };

static size_t output_count(const struct net *net)
{
    return net->shape.units[net->shape.layers - 1];
}

size_t workspace_capacity(const struct net *net)
{
    size_t affordable = MAX(TRACE_FLOATS / trace_floats(net, 1), FEWEST_ROWS);
    return MIN(affordable, net->shape.steps ? RECURRENT_CHUNK_ROWS : CHUNK_ROWS);
}

struct workspace *workspace_create(const struct net *net, struct engine *engine,
                                   const struct regularization *regularization)
{
    size_t capacity = workspace_capacity(net), target_stride = padded(output_count(net));
    struct workspace *workspace = NEW(struct workspace, 1);
    *workspace = (struct workspace){
        .net = net,
        .engine = engine,
        .regularization = *regularization,
        .capacity = capacity,
        .outputs = trace_create(net, capacity),
        .deltas = trace_create(net, capacity),
        .changes = trace_create(net, capacity),
        .targets = {floats_create(capacity * target_stride), target_stride},
        .scores = NEW(struct score, capacity),
    };
    return workspace;
}

void workspace_destroy(struct workspace *workspace)
{
    if (!workspace)
        return;
    trace_destroy(workspace->outputs);
    trace_destroy(workspace->deltas);
    trace_destroy(workspace->changes);
    floats_destroy(workspace->targets.values);
    free(workspace->scores);
    free(workspace);
}

size_t chunk_count(const struct workspace *workspace, struct batch batch)
{
    return divide_up(batch.count, workspace->capacity);
}

struct chunk chunk_of(const struct workspace *workspace, const float *weights,
                      const struct rows *rows, struct batch batch, size_t index)
{
    size_t chunks = chunk_count(workspace, batch);
    size_t first = batch.count * index / chunks, end = batch.count * (index + 1) / chunks;
    return (struct chunk){
        .workspace = workspace,
        .pass = {.engine = workspace->engine,
                 .weights = weights,
                 .outputs = workspace->outputs,
                 .deltas = workspace->deltas,
                 .changes = workspace->changes,
                 .keep = batch.noise ? 1 - workspace->regularization.dropout : 1},
        .rows = rows,
        .batch = {batch.order, batch.first + first, end - first, batch.noise},
        .share = 1 / (float)batch.count,
    };
}

static void copy_targets(const struct chunk *chunk)
{
    const struct net *net = chunk->workspace->net;
    size_t width = output_count(net);
    for (size_t i = 0; i < chunk->batch.count; i++) {
        const float *targets = net->shape.reconstructs
                                   ? matrix_row(chunk->pass.outputs->levels[net->shape.frozen], i)
                                   : chunk->rows->targets + batch_row(chunk->batch, i) * width;
        memcpy(matrix_row(chunk->workspace->targets, i), targets, width * sizeof *targets);
    }
}

void chunk_feed(const struct chunk *chunk)
{
    const struct workspace *workspace = chunk->workspace;
    const struct shape *shape = &workspace->net->shape;
    const struct pass *pass = &chunk->pass;
    trace_gather(pass->outputs, pass->engine, chunk->rows, chunk->batch);
    pass_forward(pass, 0, shape->frozen);
    if (shape->reconstructs || (shape->loss == LOSS_SQUARED && chunk->rows->targets))
        copy_targets(chunk);
    if (chunk->batch.noise && workspace->regularization.input_dropout)
        pass_thin(pass, shape->frozen,
                  shape->frozen ? shape->units[shape->frozen - 1] : chunk->rows->width,
                  1 - workspace->regularization.input_dropout);
    if (shape->steps)
        trace_unroll(pass->outputs, chunk->rows, chunk->batch);
    pass_forward(pass, shape->frozen, net_links(workspace->net));
}

static float *last_level(const struct trace *trace, size_t row)
{
    return matrix_row(trace->levels[trace->net->shape.layers], row);
}

struct verdict chunk_verdict(const struct chunk *chunk, size_t row)
{
    return (struct verdict){
        .outputs = last_level(chunk->pass.outputs, row),
        .width = output_count(chunk->workspace->net),
        .deltas = last_level(chunk->pass.deltas, row),
        .share = chunk->share,
        .targets = matrix_row(chunk->workspace->targets, row),
    };
}

static const struct loss_kernels *loss_of(const struct chunk *chunk)
{
    return &chunk->pass.engine->kernels->losses[chunk->workspace->net->shape.loss];
}

static void divide_cases(struct chunk *chunk, range_job *job)
{
    engine_divide(chunk->pass.engine, chunk->batch.count, output_count(chunk->workspace->net), job,
                  chunk);
}

static void judge_cases(void *context, size_t first, size_t count)
{
    const struct chunk *chunk = context;
    for (size_t row = first; row < first + count; row++) {
        struct verdict verdict = chunk_verdict(chunk, row);
        if (chunk->workspace->net->shape.loss == LOSS_SOFTMAX)
            verdict.label = (size_t)chunk->rows->classes[batch_row(chunk->batch, row)];
        chunk->workspace->scores[row] = loss_of(chunk)->judge(&verdict);
    }
}

double chunk_judge(struct chunk *chunk)
{
    chunk_feed(chunk);
    divide_cases(chunk, judge_cases);
    double loss = 0;
    for (size_t row = 0; row < chunk->batch.count; row++)
        loss += chunk->workspace->scores[row].loss;
    return loss * chunk->share;
}

static void curve_cases(void *context, size_t first, size_t count)
{
    const struct chunk *chunk = context;
    for (size_t row = first; row < first + count; row++) {
        struct verdict verdict = chunk_verdict(chunk, row);
        loss_of(chunk)->curve(&verdict, last_level(chunk->pass.changes, row));
    }
}

void chunk_curve(struct chunk *chunk)
{
    divide_cases(chunk, curve_cases);
}
