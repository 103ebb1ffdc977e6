/* A dense array of any element type, byte order and memory order: the body of .npy and IDX files
 * and of the generated sets. Elements are converted as they are read. */
#include "core/memory.h"
#include "trainer/data/formats.h"

#include <endian.h>
#include <math.h>
#include <stdckdint.h>
#include <string.h>
#include <utf8proc.h>

union real {
    uint16_t bits16;
    uint32_t bits32;
    uint64_t bits64;
    _Float16 half;
    float single;
    double full;
};

struct array {
    struct source source;
    char *content;
    struct array_layout layout;
};

static uint64_t read_bits(const char *element, size_t size, bool big_endian)
{
    uint64_t bits = 0;
    if (size == sizeof(uint32_t)) /* a constant size makes the common case one load */
        memcpy(&bits, element, sizeof(uint32_t));
    else
        memcpy(&bits, element, size);
    return big_endian ? be64toh(bits) >> (64 - 8 * size) : le64toh(bits);
}

static double read_number(const char *element, const struct array_layout *layout)
{
    uint64_t bits = read_bits(element, layout->size, layout->big_endian);
    if (layout->kind == 'u')
        return (double)bits;
    if (layout->kind == 'i') {
        uint64_t sign = UINT64_C(1) << (8 * layout->size - 1);
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (layout->size == sizeof(float))
        return (union real){.bits32 = (uint32_t)bits}.single;
    if (layout->size == sizeof(double))
        return (union real){.bits64 = bits}.full;
    return (union real){.bits16 = (uint16_t)bits}.half;
}

static size_t position(const struct array *array, size_t row, size_t column)
{
    const struct array_layout *layout = &array->layout;
    if (!layout->column_major)
        return row * array->source.columns + column;
    size_t reversed = 0;
    for (size_t dimension = layout->dimensions - 1; dimension > 0; dimension--) {
        reversed = reversed * layout->shape[dimension] + column % layout->shape[dimension];
        column /= layout->shape[dimension];
    }
    return reversed * array->source.rows + row;
}

static inline struct value read_value(const struct source *source, size_t row, size_t column)
{
    const struct array *array = (const struct array *)source;
    const struct array_layout *layout = &array->layout;
    size_t offset = layout->offset + position(array, row, column) * layout->size;
    double number = read_number(array->content + offset, layout);
    return (struct value){(uint32_t)column, isnan(number) ? CELL_MISSING : CELL_NUMBER, number,
                          nullptr};
}

static size_t read_row(const struct source *source, size_t row, struct value *values)
{
    for (size_t column = 0; column < source->columns; column++)
        values[column] = read_value(source, row, column);
    return source->columns;
}

static void destroy(struct source *source)
{
    free(((struct array *)source)->content);
}

static const struct source_type type = {read_row, read_value, nullptr, destroy};

static struct source *texts_create(const char *content, const struct array_layout *layout)
{
    char **texts = NEW(char *, layout->shape[0]);
    const char *at = content + layout->offset;
    for (size_t row = 0; row < layout->shape[0]; row++) {
        uint8_t *out = NEW(uint8_t, layout->size + 1);
        texts[row] = (char *)out;
        for (const char *end = at + layout->size; at < end; at += sizeof(int32_t))
            out += utf8proc_encode_char((int32_t)read_bits(at, sizeof(int32_t), layout->big_endian),
                                        out);
    }
    return labels_create(texts, nullptr, layout->shape[0]);
}

static bool measure(size_t size, const struct array_layout *layout, size_t *columns,
                    struct error *error)
{
    size_t bytes = layout->size;
    bool overflow = false;
    for (size_t dimension = 0; dimension < layout->dimensions; dimension++)
        overflow |= ckd_mul(&bytes, bytes, layout->shape[dimension]);
    if (overflow || !bytes || !layout->dimensions)
        return fail(error, "the array %s", overflow ? "has an impossible shape" : "has no rows");
    if (bytes != size - layout->offset)
        return fail(error, "the header promises %zu bytes of data, and there are %zu", bytes,
                    size - layout->offset);
    *columns = bytes / layout->size / layout->shape[0];
    return layout->kind != 'U' || *columns == 1 ||
           fail(error, "an array of text can only be one column of labels; save a table as CSV");
}

struct source *array_create(char *content, size_t size, const struct array_layout *layout,
                            struct error *error)
{
    size_t columns = 0;
    bool sound = measure(size, layout, &columns, error);
    if (!sound || layout->kind == 'U') {
        struct source *texts = sound ? texts_create(content, layout) : nullptr;
        free(content);
        return texts;
    }
    struct array *array = NEW(struct array, 1);
    array->source = (struct source){.type = &type, .rows = layout->shape[0], .columns = columns};
    if (layout->dimensions > 2)
        array->source.planes = layout->shape[1];
    if (layout->kind == 'u' && layout->size == 1 && !layout->column_major)
        array->source.bytes = (const uint8_t *)content + layout->offset;
    array->content = content;
    array->layout = *layout;
    return &array->source;
}
