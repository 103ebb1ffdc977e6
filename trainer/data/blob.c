#include "trainer/data/blob.h"

#include "core/memory.h"

#include <assert.h>
#include <string.h>

enum { ALIGNMENT = 64 };

size_t blob_reserve(struct blob *blob, size_t size)
{
    size_t offset = (blob->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    RESERVE(blob->bytes, blob->capacity, offset + size + 1);
    memset(blob->bytes + blob->size, 0, offset + size - blob->size);
    blob->size = offset + size;
    return offset;
}

void blob_put(struct blob *blob, const void *bytes, size_t size)
{
    RESERVE(blob->bytes, blob->capacity, blob->size + size + 1);
    if (size)
        memcpy(blob->bytes + blob->size, bytes, size);
    blob->size += size;
}

void blob_put_count(struct blob *blob, size_t count)
{
    assert(count <= UINT32_MAX);
    blob_put(blob, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
}

void blob_put_text(struct blob *blob, const char *text)
{
    blob_put(blob, text, strlen(text) + 1);
}

void blob_take(struct blob_reader *reader, void *bytes, size_t size)
{
    reader->damaged |= size > reader->left;
    if (reader->damaged) {
        memset(bytes, 0, size);
        return;
    }
    memcpy(bytes, reader->next, size);
    reader->next += size;
    reader->left -= size;
}

size_t blob_take_count(struct blob_reader *reader, size_t most)
{
    uint32_t count;
    blob_take(reader, &count, sizeof count);
    reader->damaged |= count > most;
    return reader->damaged ? 0 : count;
}

const char *blob_take_text(struct blob_reader *reader)
{
    const char *text = reader->next;
    size_t size = strnlen(text, reader->left) + 1;
    reader->damaged |= size > reader->left;
    if (reader->damaged)
        return "";
    reader->next += size;
    reader->left -= size;
    return text;
}
