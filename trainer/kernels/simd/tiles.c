/* The kernels of a matrix product. Both keep their sums in registers for a tile's whole depth.
 * The dense one shares each load of the right side among several rows. The sparse one takes one
 * row at a time and walks the bits that mark its non-zeros: nothing is compressed or copied, and
 * the walk runs so far ahead of the arithmetic that its mispredicted end costs little. */
#include "trainer/kernels/simd/simd.h"

#include <sys/param.h>

enum { DENSE_VECTORS = 4, DENSE_ROWS = REGISTERS == 32 ? 6 : 3, DENSE_SPARE_ROWS = 2 };
enum { ROWS_AHEAD = 2, SECOND_CACHE = 2 };

SPECIALIZED void fetch_coming(const struct tile *tile, size_t row, size_t rows)
{
    for (size_t i = row * tile->coming_per_row; i < (row + rows) * tile->coming_per_row; i += LINE)
        __builtin_prefetch(tile->coming + i, 0, SECOND_CACHE);
}

/* A tile's left side is short runs far apart, in which the processor sees no pattern. */
SPECIALIZED void fetch_left(const struct tile *tile, size_t row)
{
    enum { RUNS = TILE_DEPTH / LINE };
    const float *left = tile->left + row * tile->row_step;
    if (tile->depth_step == 1) {
        UNROLLED_FOR (int i = 0; i <= RUNS; i++)
            __builtin_prefetch(left + ROWS_AHEAD * tile->row_step + i * LINE);
    } else {
        /* A line holds LINE rows, so each of them fetches its share of the next ones' levels. */
        UNROLLED_FOR (int i = 0; i < RUNS; i++)
            __builtin_prefetch(left + LINE + (row % LINE * RUNS + i) * tile->depth_step);
    }
}

SPECIALIZED void dense_block(const struct tile *tile, size_t row, size_t column, const int rows,
                             const int vectors)
{
    struct matrix out = matrix_from(tile->out, row, column);
    vector sums[DENSE_ROWS][DENSE_VECTORS];
    UNROLLED_FOR (int r = 0; r < rows; r++)
        UNROLLED_FOR (int v = 0; v < vectors; v++)
            sums[r][v] = tile->accumulate ? load(matrix_row(out, r) + v * LANES) : splat(0);

    const float *left = tile->left + row * tile->row_step, *right = tile->right + column;
    for (size_t level = tile->depth; level; level--) {
        UNROLLED_FOR (int r = 0; r < rows; r++)
            UNROLLED_FOR (int v = 0; v < vectors; v++)
                sums[r][v] += left[r * tile->row_step] * load(right + v * LANES);
        left += tile->depth_step;
        right += tile->width;
    }
    UNROLLED_FOR (int r = 0; r < rows; r++)
        UNROLLED_FOR (int v = 0; v < vectors; v++)
            store(matrix_row(out, r) + v * LANES, sums[r][v]);
}

SPECIALIZED void dense_rows(const struct tile *tile, size_t row, const int rows)
{
    size_t remaining = tile->width / LANES;
    fetch_coming(tile, row, rows);
    for (size_t column = 0; remaining;) {
        /* Five vectors go as three and two, since one alone would wait for its own sums. */
        size_t vectors = remaining == DENSE_VECTORS + 1 ? 3 : MIN(remaining, DENSE_VECTORS);
        if (vectors == 4)
            dense_block(tile, row, column, rows, 4);
        else if (vectors == 3)
            dense_block(tile, row, column, rows, 3);
        else if (vectors == 2)
            dense_block(tile, row, column, rows, 2);
        else
            dense_block(tile, row, column, rows, 1);
        column += vectors * LANES;
        remaining -= vectors;
    }
}

static void dense(const struct tile *shared)
{
    const struct tile tile = *shared; /* which no store can change */
    size_t row = 0;
    for (; row + DENSE_ROWS <= tile.rows; row += DENSE_ROWS)
        dense_rows(&tile, row, DENSE_ROWS);
    for (; row + DENSE_SPARE_ROWS <= tile.rows; row += DENSE_SPARE_ROWS)
        dense_rows(&tile, row, DENSE_SPARE_ROWS);
    if (row < tile.rows)
        dense_rows(&tile, row, 1);
}

/* With vectors shorter than a line, a panel takes several strips of as many vectors as it has
 * lines. */
SPECIALIZED void sparse_strips(const struct tile *shared, const int vectors)
{
    const struct tile tile = *shared;
    const size_t width = vectors * LINE;
    for (size_t column = 0; column < width; column += vectors * LANES) {
        for (size_t row = 0; row < tile.rows; row++) {
            float *out = matrix_row(tile.out, row) + column;
            vector sums[PANEL_LINES];
            UNROLLED_FOR (int v = 0; v < vectors; v++)
                sums[v] = tile.accumulate ? load(out + v * LANES) : splat(0);

            if (!column) {
                fetch_coming(&tile, row, 1);
                fetch_left(&tile, row);
            }
            const float *left = tile.left + row * tile.row_step;
            for (uint64_t marks = tile.nonzeros[row]; marks; marks &= marks - 1) {
                size_t level = (size_t)__builtin_ctzll(marks);
                const float *right = tile.right + column + level * width;
                UNROLLED_FOR (int v = 0; v < vectors; v++)
                    sums[v] += left[level * tile.depth_step] * load(right + v * LANES);
            }
            UNROLLED_FOR (int v = 0; v < vectors; v++)
                store(out + v * LANES, sums[v]);
        }
    }
}

static void sparse(const struct tile *tile)
{
    UNROLLED_FOR (int lines = 1; lines <= PANEL_LINES; lines++)
        if (tile->width == (size_t)lines * LINE)
            sparse_strips(tile, lines);
}

static void mark_along_rows(const struct tile *tile)
{
    uint64_t within = UINT64_MAX >> (TILE_DEPTH - tile->depth);
    for (size_t row = 0; row < tile->rows; row++) {
        uint64_t marks = 0;
        UNROLLED_FOR (int level = 0; level < TILE_DEPTH; level += LANES) {
            vector values = load(tile->left + row * tile->row_step + level);
            marks |= (uint64_t)NONZERO_LANES(values) << level;
        }
        tile->nonzeros[row] = marks & within;
    }
}

/* Here neighbours in memory belong to different rows, so each lane gathers the bits of one. */
static words mark_half(const struct tile *tile, size_t row, size_t first_level)
{
    words marks = {};
    for (size_t level = MIN(tile->depth, first_level + 32); level > first_level; level--)
        marks += marks - (words)(load(tile->left + row + (level - 1) * tile->depth_step) != 0);
    return marks;
}

static void mark_across_rows(const struct tile *tile)
{
    for (size_t row = 0; row < tile->rows; row += LANES) {
        words low = mark_half(tile, row, 0), high = mark_half(tile, row, 32);
        words pairs[] = {__builtin_shufflevector(low, high, ZIP_LOW),
                         __builtin_shufflevector(low, high, ZIP_HIGH)};
        memcpy(tile->nonzeros + row, pairs, sizeof pairs);
    }
}

static size_t mark(const struct tile *tile)
{
    if (tile->depth_step == 1)
        mark_along_rows(tile);
    else
        mark_across_rows(tile);
    size_t count = 0;
    for (size_t row = 0; row < tile->rows; row++)
        count += (size_t)__builtin_popcountll(tile->nonzeros[row]);
    return count;
}

static void pack(float *packed, struct matrix from, size_t rows, size_t width)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < width; column += LANES)
            store(packed + row * width + column, load(matrix_row(from, row) + column));
}

/* Zipping the two halves of a square, once for each bit of its side, transposes it. */
SPECIALIZED void transpose(vector square[LANES])
{
    UNROLLED_FOR (int left = LANES; left > 1; left /= 2) {
        vector zipped[LANES];
        UNROLLED_FOR (int i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = __builtin_shufflevector(square[i], square[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = __builtin_shufflevector(square[i], square[i + LANES / 2], ZIP_HIGH);
        }
        UNROLLED_FOR (int i = 0; i < LANES; i++)
            square[i] = zipped[i];
    }
}

static void pack_transposed(float *packed, struct matrix from, size_t rows, size_t width)
{
    for (size_t row = 0; row < width; row += LANES) {
        for (size_t column = 0; column < LINE; column += LANES) {
            vector square[LANES];
            UNROLLED_FOR (int i = 0; i < LANES; i++)
                square[i] = row + i < rows ? load(matrix_row(from, row + i) + column) : splat(0);
            transpose(square);
            UNROLLED_FOR (int i = 0; i < LANES; i++)
                store(packed + (column + i) * width + row, square[i]);
        }
    }
}

const struct tile_kernels EXPORT(tiles) = {dense, sparse, mark, pack, pack_transposed};
