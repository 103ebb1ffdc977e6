/* IDX, the format of MNIST: two zero bytes, a type, a number of dimensions, each one's size, and
 * the elements, all big-endian. */
#include "core/memory.h"
#include "trainer/data/formats.h"

#include <endian.h>
#include <string.h>

enum { MAGIC_SIZE = 4 };

static const struct {
    char kind, size;
} element_types[] = {[0x08] = {'u', 1}, [0x09] = {'i', 1}, [0x0b] = {'i', 2},
                     [0x0c] = {'i', 4}, [0x0d] = {'f', 4}, [0x0e] = {'f', 8}};

bool idx_recognize(const char *content, size_t size)
{
    const uint8_t *magic = (const uint8_t *)content;
    return size >= MAGIC_SIZE && !magic[0] && !magic[1] && magic[2] < COUNT(element_types) &&
           element_types[magic[2]].size && magic[3] <= MOST_DIMENSIONS;
}

struct source *idx_parse(char *content, size_t size, struct error *error)
{
    const uint8_t *magic = (const uint8_t *)content;
    struct array_layout layout = {.kind = element_types[magic[2]].kind,
                                  .size = (size_t)element_types[magic[2]].size,
                                  .big_endian = true,
                                  .dimensions = magic[3],
                                  .offset = MAGIC_SIZE + magic[3] * sizeof(uint32_t)};
    if (size < layout.offset) {
        free(content);
        fail(error, "the IDX header is cut short");
        return nullptr;
    }
    for (size_t dimension = 0; dimension < layout.dimensions; dimension++) {
        uint32_t extent;
        memcpy(&extent, content + MAGIC_SIZE + dimension * sizeof extent, sizeof extent);
        layout.shape[dimension] = be32toh(extent);
    }
    return array_create(content, size, &layout, error);
}
