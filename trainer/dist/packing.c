#include "trainer/dist/packing.h"

#include "core/memory.h"

struct packing packing_for(size_t ranks)
{
    return (struct packing){.counts = NEW(int, ranks), .places = NEW(int, ranks)};
}

void packing_clear(struct packing *packing)
{
    free(packing->counts);
    free(packing->places);
    free(packing->floats);
}

void packing_allot(struct packing *packing, size_t rank, size_t count)
{
    size_t place = rank ? (size_t)packing->places[rank - 1] + (size_t)packing->counts[rank - 1] : 0;
    packing->places[rank] = (int)place;
    packing->counts[rank] = (int)count;
    RESERVE(packing->floats, packing->capacity, place + count + 1);
}

struct matrix packing_block(const struct packing *packing, size_t rank, size_t width)
{
    return (struct matrix){packing->floats + packing->places[rank], width};
}
