/* All three products are result[height x breadth] = left[height x depth] * right[depth x breadth].
 * The result is cut into panels and each panel into bands of rows. A band is summed tile by tile,
 * with the tile's right side in the first cache and the band in the second. Threads take equal
 * runs of (panel, rows), so each computes its own units, and keeps their weights. */
#include "trainer/kernels/product.h"

#include "core/memory.h"

#include <sys/param.h>

enum {
    ROW_GRAIN = 12,         /* every dense kernel takes this many rows without a remainder */
    SHALLOW_BAND_ROWS = 24, /* a band that needs one tile only is kept in the first cache too */
    LEAST_WORK_PER_THREAD = 1 << 19, /* multiplications; less does not repay sharing the operands */
    LEAST_SPARSE_BREADTH = 3 * LINE,
    MOST_CACHED_WEIGHTS = 1 << 17, /* a smaller layer stays in the second cache between steps */
};

struct problem {
    const struct product *product;
    struct engine *engine;
    size_t height, breadth, depth;
    const float *left;
    size_t row_step, depth_step;
};

/* One thread's view. Its scratch holds, for each tile in depth, a count and then the marks. */
struct worker {
    const struct problem *problem;
    const struct tile_kernels *kernels;
    struct scratch *scratch;
    size_t first_marked, marked; /* rows */
};

static uint64_t *marks_of(const struct worker *worker, size_t level)
{
    return worker->scratch->nonzeros + level / TILE_DEPTH * (1 + worker->marked + LINE);
}

static struct tile tile_at(const struct worker *worker, size_t row, size_t rows, size_t level)
{
    const struct problem *problem = worker->problem;
    return (struct tile){
        .rows = rows,
        .depth = MIN(TILE_DEPTH, problem->depth - level),
        .left = problem->left + row * problem->row_step + level * problem->depth_step,
        .row_step = problem->row_step,
        .depth_step = problem->depth_step,
        .nonzeros =
            worker->marked ? marks_of(worker, level) + 1 + (row - worker->first_marked) : nullptr,
        .accumulate = level || problem->product->accumulate,
    };
}

static void mark_nonzeros(struct worker *worker, size_t row, size_t rows)
{
    struct scratch *scratch = worker->scratch;
    size_t depth = worker->problem->depth;
    worker->first_marked = row;
    worker->marked = rows;
    RESERVE(scratch->nonzeros, scratch->nonzeros_capacity,
            divide_up(depth, TILE_DEPTH) * (1 + rows + LINE));
    for (size_t level = 0; level < depth; level += TILE_DEPTH) {
        struct tile tile = tile_at(worker, row, rows, level);
        *marks_of(worker, level) = worker->kernels->mark(&tile);
    }
}

/* Costs are in multiply-adds of a line. Skipping loads an operand for each of them, waits for
 * its few sums if the panel is narrow, and mispredicts the end of each row. */
static bool skipping_pays(const struct worker *worker, const struct tile *tile, size_t level)
{
    enum { LEAST_COST_OF_NONZERO = 7, COST_OF_ROW = 16 };
    if (!worker->marked)
        return false;
    size_t lines = tile->width / LINE, nonzeros = *marks_of(worker, level);
    return nonzeros * MAX(lines + 2, LEAST_COST_OF_NONZERO) + worker->marked * COST_OF_ROW <
           worker->marked * tile->depth * lines;
}

static void pack_weights_transposed(const struct worker *worker, struct panel panel, size_t level,
                                    size_t depth)
{
    const struct product *product = worker->problem->product;
    size_t rows = MIN(panel.width, worker->problem->breadth - panel.first);
    for (size_t column = level; column < level + depth; column += LINE) {
        struct panel source = panel_holding(product->columns, column);
        size_t offset = panel_offset(source, product->rows, product->first_row + panel.first);
        struct matrix from = {product->weights + offset + column - source.first, source.width};
        worker->kernels->pack_transposed(worker->scratch->packed + (column - level) * panel.width,
                                         from, rows, panel.width);
    }
}

static const float *right_side(const struct worker *worker, struct panel panel, size_t level,
                               size_t depth)
{
    const struct product *product = worker->problem->product;
    if (product->kind == PRODUCT_FORWARD)
        return product->weights + panel_offset(panel, product->rows, product->first_row + level);
    if (product->kind == PRODUCT_BACKWARD)
        pack_weights_transposed(worker, panel, level, depth);
    else
        worker->kernels->pack(worker->scratch->packed,
                              matrix_from(product->units, level, panel.first), depth, panel.width);
    return worker->scratch->packed;
}

static struct matrix result_at(const struct worker *worker, struct panel panel, size_t row)
{
    const struct product *product = worker->problem->product;
    if (product->kind == PRODUCT_FORWARD)
        return matrix_from(product->units, row, panel.first);
    if (product->kind == PRODUCT_BACKWARD)
        return matrix_from(product->inputs, row, panel.first);
    size_t offset = panel_offset(panel, product->rows, product->first_row + row);
    return (struct matrix){product->weights ? product->weights + offset : worker->scratch->sums,
                           panel.width};
}

/* Names what follows a tile: the next one's weights, or one of the arrays that `finish` needs. */
static void look_ahead(const struct product *product, const struct piece *band, size_t level,
                       struct tile *tile)
{
    size_t width = band->panel.width, turn = level / TILE_DEPTH;
    if (product->rows * product->columns <= MOST_CACHED_WEIGHTS)
        return;
    if (product->kind == PRODUCT_FORWARD) {
        tile->coming = tile->right + tile->depth * width;
        tile->coming_per_row = padded(divide_up(TILE_DEPTH * width, band->rows));
    } else if (turn < MOST_TOUCHED && product->touched[turn]) {
        tile->coming = product->touched[turn] + panel_offset(band->panel, product->rows,
                                                             product->first_row + band->first_row);
        tile->coming_per_row = width;
    }
}

static void compute_panel(const struct worker *worker, struct panel panel, size_t first, size_t end)
{
    const struct problem *problem = worker->problem;
    bool shallow = problem->depth <= TILE_DEPTH;
    size_t bands = divide_up(end - first, shallow ? SHALLOW_BAND_ROWS : BAND_ROWS);
    size_t band_rows = divide_up(end - first, bands * ROW_GRAIN) * ROW_GRAIN;
    const float *right = nullptr;
    for (size_t row = first; row < end; row += band_rows) {
        struct piece band = {result_at(worker, panel, row), row, MIN(band_rows, end - row), panel};
        /* A product without depth is zero, and one empty tile says so. */
        for (size_t level = 0; level < MAX(problem->depth, 1); level += TILE_DEPTH) {
            struct tile tile = tile_at(worker, row, band.rows, level);
            if (!shallow || !right)
                right = right_side(worker, panel, level, tile.depth);
            tile.right = right;
            tile.width = panel.width;
            tile.out = band.values;
            look_ahead(problem->product, &band, level, &tile);
            if (skipping_pays(worker, &tile, level))
                worker->kernels->sparse(&tile);
            else
                worker->kernels->dense(&tile);
        }
        if (problem->product->finish)
            problem->product->finish(problem->product->context, &band);
    }
}

/* The first row of a panel at or after a place in the result, which is counted in floats. */
static size_t row_from(const struct problem *problem, struct panel panel, size_t place)
{
    size_t start = panel.first * problem->height;
    size_t grains = place > start ? divide_up(place - start, panel.width * ROW_GRAIN) : 0;
    return MIN(grains * ROW_GRAIN, problem->height);
}

static void compute_part(void *context, size_t part, size_t parts)
{
    const struct problem *problem = context;
    struct worker worker = {.problem = problem,
                            .kernels = problem->engine->kernels->tiles,
                            .scratch = &problem->engine->scratch[part]};
    bool sparse =
        problem->product->sparse && problem->depth && problem->breadth >= LEAST_SPARSE_BREADTH;
    size_t size = problem->height * padded(problem->breadth),
           panels = panel_count(problem->breadth);
    for (size_t index = 0; index < panels; index++) {
        struct panel panel = panel_at(problem->breadth, index);
        size_t first = row_from(problem, panel, size * part / parts);
        size_t end = row_from(problem, panel, size * (part + 1) / parts);
        if (first == end)
            continue;
        if (sparse && panels == 1)
            mark_nonzeros(&worker, first, end - first);
        else if (sparse && !worker.marked)
            mark_nonzeros(&worker, 0, problem->height);
        compute_panel(&worker, panel, first, end);
    }
}

void multiply(struct engine *engine, const struct product *product)
{
    size_t cases = product->cases, units = product->columns;
    size_t inputs = product->rows - product->first_row;
    struct matrix in = product->inputs, out = product->units;
    struct problem problems[] = {
        [PRODUCT_FORWARD] = {product, engine, cases, units, inputs, in.values, in.stride, 1},
        [PRODUCT_BACKWARD] = {product, engine, cases, inputs, units, out.values, out.stride, 1},
        [PRODUCT_OUTER] = {product, engine, inputs, units, cases, in.values, 1, in.stride},
    };
    size_t work = cases * inputs * padded(units);
    team_run(engine->team, work / LEAST_WORK_PER_THREAD, compute_part, &problems[product->kind]);
}
