/* NumPy's .npy: a magic string, a version, and a Python dictionary such as
 * {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), } before the elements. */
#include "core/memory.h"
#include "trainer/data/formats.h"

#include <ctype.h>
#include <endian.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { VERSION_AT = 6, LENGTH_AT = 8, SHORTEST_FILE = 12, LONGEST_LABEL = 1 << 16 };

bool npy_recognize(const char *content, size_t size)
{
    return size >= SHORTEST_FILE && memcmp(content, magic, strlen(magic)) == 0;
}

static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool read_type(const char *description, struct array_layout *layout, struct error *error)
{
    if (*description && strchr("<>|=", *description) && description[1]) {
        char kind = description[1];
        size_t size = strtoul(description + 2, nullptr, 10);
        layout->big_endian = *description == '>';
        layout->kind = kind == 'b' ? 'u' : kind;
        layout->size = kind == 'U' ? size * sizeof(int32_t) : size;
        bool machine_size = size == 2 || size == 4 || size == 8 || (size == 1 && kind != 'f');
        if (kind == 'U' ? size && size < LONGEST_LABEL : strchr("buif", kind) && machine_size)
            return true;
    }
    return fail(error, "the array's type holds no plain numbers or text; save it after "
                       "astype(float), or astype(str) for labels");
}

static bool read_shape(const char *at, struct array_layout *layout)
{
    if (*at++ != '(')
        return false;
    while (isdigit((unsigned char)*at) && layout->dimensions < MOST_DIMENSIONS) {
        char *end;
        layout->shape[layout->dimensions++] = strtoul(at, &end, 10);
        at = end + strspn(end, "L, ");
    }
    return *at == ')';
}

static bool read_header(const char *content, size_t size, struct array_layout *layout,
                        struct error *error)
{
    uint32_t length = 0;
    size_t length_size = content[VERSION_AT] == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
    memcpy(&length, content + LENGTH_AT, length_size);
    layout->offset = LENGTH_AT + length_size + le32toh(length);
    if (layout->offset > size)
        return fail(error, "the .npy header is cut short");
    AUTO_FREE char *header = xmemdup(content + LENGTH_AT + length_size, le32toh(length) + 1);
    header[le32toh(length)] = '\0';
    layout->column_major = *value_of(header, "fortran_order") == 'T';
    return read_type(value_of(header, "descr"), layout, error) &&
           (read_shape(value_of(header, "shape"), layout) ||
            fail(error, "the .npy header has no shape of up to %d dimensions", MOST_DIMENSIONS));
}

struct source *npy_parse(char *content, size_t size, struct error *error)
{
    struct array_layout layout = {};
    if (read_header(content, size, &layout, error))
        return array_create(content, size, &layout, error);
    free(content);
    return nullptr;
}
