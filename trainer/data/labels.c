/* A single column of text: the labels of a LIBSVM file, or a NumPy array of strings. */
#include "core/memory.h"
#include "trainer/data/formats.h"

struct labels {
    struct source source;
    char **texts;
    size_t *lines;
};

static struct value read_value(const struct source *source, size_t row, size_t column)
{
    struct value value = {.text = ((const struct labels *)source)->texts[row]};
    value.kind = cell_read(value.text, '.', &value.number);
    return value;
}

static size_t read_row(const struct source *source, size_t row, struct value *values)
{
    *values = read_value(source, row, 0);
    return 1;
}

static size_t line_of(const struct source *source, size_t row)
{
    return ((const struct labels *)source)->lines[row];
}

static void destroy(struct source *source)
{
    struct labels *labels = (struct labels *)source;
    for (size_t row = 0; row < source->rows; row++)
        free(labels->texts[row]);
    free(labels->texts);
    free(labels->lines);
}

static const struct source_type with_lines = {read_row, read_value, line_of, destroy};
static const struct source_type without_lines = {read_row, read_value, nullptr, destroy};

struct source *labels_create(char **texts, size_t *lines, size_t rows)
{
    struct labels *labels = NEW(struct labels, 1);
    labels->source =
        (struct source){.type = lines ? &with_lines : &without_lines, .rows = rows, .columns = 1};
    labels->texts = texts;
    labels->lines = lines;
    return &labels->source;
}
