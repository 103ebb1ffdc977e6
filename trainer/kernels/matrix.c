#include "trainer/kernels/matrix.h"

#include "core/memory.h"

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* The allocation's own address is kept just before the aligned floats. */
float *floats_create(size_t count)
{
    size_t size = count * sizeof(float);
    size_t alignment = size >= HUGE_PAGE / 2 ? HUGE_PAGE : LINE * sizeof(float);
    size = divide_up(size, alignment) * alignment;
    char *allocation = xcalloc(size + alignment, 1);
    void **aligned = (void **)(allocation + alignment - (uintptr_t)allocation % alignment);
    aligned[-1] = allocation;
    if (alignment == HUGE_PAGE)
        madvise(aligned, size, MADV_HUGEPAGE);
    return (float *)aligned;
}

void floats_destroy(float *floats)
{
    if (floats)
        free(((void **)floats)[-1]);
}
