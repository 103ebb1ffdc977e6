/* The formats behind trainer/data/source.h. Each parser takes over `content`, which is
 * allocated and has a NUL at `size`. */
#pragma once

#include "trainer/data/source.h"

bool npy_recognize(const char *content, size_t size);
struct source *npy_parse(char *content, size_t size, struct error *error);

bool idx_recognize(const char *content, size_t size);
struct source *idx_parse(char *content, size_t size, struct error *error);

bool libsvm_recognize(const char *content, size_t size);
struct source *libsvm_parse(char *content, size_t size, struct error *error);

struct source *delimited_parse(char *content, size_t size, const struct table_precedent *precedent,
                               struct error *error);

enum { MOST_DIMENSIONS = 8 };

/* How an array lies in memory. */
struct array_layout {
    char kind;   /* as NumPy has it: 'u', 'i', 'f', or 'U' for UTF-32 text */
    size_t size; /* of an element, in bytes */
    bool big_endian, column_major;
    size_t dimensions, shape[MOST_DIMENSIONS];
    size_t offset; /* of the first element */
};

/* The first dimension counts rows; the others are flattened into columns. */
struct source *array_create(char *content, size_t size, const struct array_layout *layout,
                            struct error *error);

/* One column of labels. Takes over `texts`, and `lines`, which may be nullptr. */
struct source *labels_create(char **texts, size_t *lines, size_t rows);
