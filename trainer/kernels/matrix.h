/* The two ways in which the trainer lays out numbers.
 *
 * What belongs to a batch is a plain matrix with a row for each case. Weights are cut into panels
 * of neighbouring columns, each stored row after row, so that what a kernel holds in the first
 * cache and what an optimizer updates in one go are both contiguous. Rows of both kinds are padded
 * to whole cache lines. Neither layout depends on the instruction set. */
#pragma once

#include <stddef.h>
#include <string.h>

enum {
    LINE = 16, /* floats in a cache line, and in the widest vector */
    PANEL_LINES = 8,
    PANEL_WIDTH = PANEL_LINES * LINE,
};

struct matrix {
    float *values;
    size_t stride;
};

struct panel {
    size_t first, width; /* in columns, both multiples of LINE */
};

static inline size_t divide_up(size_t count, size_t divisor)
{
    return (count + divisor - 1) / divisor;
}

static inline size_t padded(size_t count)
{
    return divide_up(count, LINE) * LINE;
}

static inline float *matrix_row(struct matrix matrix, size_t row)
{
    return matrix.values + row * matrix.stride;
}

/* The part of a matrix that starts at a row and a column, which may lie before column 0. */
static inline struct matrix matrix_from(struct matrix matrix, size_t row, ptrdiff_t column)
{
    return (struct matrix){matrix_row(matrix, row) + column, matrix.stride};
}

static inline void matrix_copy(struct matrix to, struct matrix from, size_t rows, size_t width)
{
    for (size_t row = 0; row < rows; row++)
        memcpy(matrix_row(to, row), matrix_row(from, row), width * sizeof(float));
}

static inline size_t panel_count(size_t columns)
{
    return divide_up(columns, PANEL_WIDTH);
}

/* Panels are equally wide, give or take a line: a narrow last one would starve the multipliers. */
static inline struct panel panel_at(size_t columns, size_t index)
{
    size_t lines = divide_up(columns, LINE), panels = panel_count(columns);
    size_t begin = lines * index / panels, end = lines * (index + 1) / panels;
    return (struct panel){begin * LINE, (end - begin) * LINE};
}

static inline struct panel panel_holding(size_t columns, size_t column)
{
    size_t lines = divide_up(columns, LINE);
    return panel_at(columns, ((column / LINE + 1) * panel_count(columns) - 1) / lines);
}

/* Where a row of a panel starts, in weights that have `rows` rows. */
static inline size_t panel_offset(struct panel panel, size_t rows, size_t row)
{
    return panel.first * rows + row * panel.width;
}

/* Zeros, aligned to a line. Large blocks get huge pages, and cost nothing until they are used. */
[[gnu::returns_nonnull]] float *floats_create(size_t count);
void floats_destroy(float *floats);
