/* Bytes written in order and read back in the same order, in this machine's byte order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct blob {
    char *bytes;
    size_t size, capacity;
};

/* Appends zeroed room, aligned for vectors, and returns its offset. */
size_t blob_reserve(struct blob *blob, size_t size);

void blob_put(struct blob *blob, const void *bytes, size_t size);
void blob_put_count(struct blob *blob, size_t count);
void blob_put_text(struct blob *blob, const char *text);

/* After a read that does not fit, `damaged` is set and reads give zeros and empty texts. */
struct blob_reader {
    const char *next;
    size_t left;
    bool damaged;
};

void blob_take(struct blob_reader *reader, void *bytes, size_t size);
size_t blob_take_count(struct blob_reader *reader, size_t most);
const char *blob_take_text(struct blob_reader *reader);
