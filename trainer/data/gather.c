/* The one part of the data code that runs in every training step. Shuffled rows are far apart in
 * memory, so each is asked for while earlier ones are converted. */
#include "trainer/data/dataset.h"

#include "core/vectorized.h"

#include <string.h>

enum { CACHE_LINE = 64, ROWS_AHEAD = 2, MOST_PREFETCHED = 1024 };

VECTORIZED static void widen(const uint8_t *restrict bytes, size_t count, float scale,
                             float *restrict out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = bytes[i] * scale;
}

static void scatter(const struct rows *rows, size_t row, float *out)
{
    const float *values = rows->values;
    memset(out, 0, rows->width * sizeof *out);
    for (uint64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
        out[rows->positions[entry]] = values[entry];
}

void rows_gather(const struct rows *rows, const uint32_t *indices, size_t first, size_t count,
                 float *batch, size_t stride)
{
    const uint8_t *values = rows->values;
    size_t size = rows->width * (rows->storage == STORAGE_BYTES ? 1 : sizeof(float));
    for (size_t i = 0; i < count; i++, batch += stride) {
        size_t row = indices ? indices[first + i] : first + i;
        if (rows->storage == STORAGE_SPARSE) {
            scatter(rows, row, batch);
            continue;
        }
        if (indices && i + ROWS_AHEAD < count)
            for (size_t at = 0; at < size && at < MOST_PREFETCHED; at += CACHE_LINE)
                __builtin_prefetch(values + indices[first + i + ROWS_AHEAD] * size + at);
        if (rows->storage == STORAGE_BYTES)
            widen(values + row * size, rows->width, rows->byte_scale, batch);
        else
            memcpy(batch, values + row * size, size);
    }
}
