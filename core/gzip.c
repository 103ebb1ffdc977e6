#include "core/gzip.h"

#include "core/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { FIRST_READ = 1 << 12, LARGEST_READ = 1 << 24 };

/* The other half is for what gets made of the content. */
static size_t half_of_memory()
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) / 2;
}

static bool read_all(gzFile file, char **content, size_t *size, struct error *error)
{
    size_t capacity = 0, limit = half_of_memory();
    int count;
    do {
        if (*size > limit)
            return fail(error, "larger than half of this machine's memory (%zu MB)", limit >> 20);
        size_t wanted = *size < LARGEST_READ ? *size + FIRST_READ : LARGEST_READ;
        RESERVE(*content, capacity, *size + wanted + 1);
        count = gzread(file, *content + *size, (unsigned)wanted);
        *size += count > 0 ? (size_t)count : 0;
    } while (count > 0);
    (*content)[*size] = '\0';

    /* gzread takes a stream that stops short for one that is still being written. */
    int status;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return fail(error, "%s", strerror(errno));
    return status == Z_OK || fail(error, "the gzip data is damaged or cut short");
}

char *gzip_read(const char *path, size_t *size, struct error *error)
{
    gzFile file = gzopen(path, "rbe");
    char *content = nullptr;
    *size = 0;
    bool done = file ? read_all(file, &content, size, error) : fail(error, "%s", strerror(errno));
    gzclose(file);
    if (done)
        return xrealloc(content, *size + 1, 1);
    free(content);
    fail_within(error, "%s", path);
    return nullptr;
}
