#include "trainer/dist/shards.h"

#include "core/memory.h"

#include <string.h>
#include <sys/param.h>

struct range shard_range(size_t size, size_t shard, size_t shards)
{
    size_t lines = size / LINE, first = lines * shard / shards, end = lines * (shard + 1) / shards;
    return (struct range){first * LINE, (end - first) * LINE};
}

void parcel_open(struct parcel *parcel, struct post *post, const struct space *space)
{
    *parcel = (struct parcel){post, space, .letters = NEW(struct letter *, post->world->servers)};
}

void parcel_close(struct parcel *parcel)
{
    parcel_empty(parcel);
    free(parcel->letters);
}

static void add_piece(void *context, size_t first, size_t count, const float *gradient)
{
    const struct parcel *parcel = context;
    size_t shards = parcel->post->world->servers, size = parcel->space->size;
    for (size_t shard = first * shards / size; count; shard++) {
        struct range range = shard_range(size, shard, shards);
        if (range.first + range.size <= first)
            continue;
        size_t run = MIN(count, range.first + range.size - first);
        float *sum = parcel->letters[shard]->payload + (first - range.first);
        /* A fresh letter holds leftovers, which may be NaN: they cannot be multiplied by zero. */
        struct operands operands = {sum, gradient, parcel->fresh ? gradient : sum, parcel->factor,
                                    !parcel->fresh};
        parcel->space->engine->kernels->vectors->combine(&operands, 0, run);
        first += run;
        gradient += run;
        count -= run;
    }
}

struct update parcel_add(struct parcel *parcel, float factor)
{
    size_t shards = parcel->post->world->servers;
    parcel->factor = factor;
    parcel->fresh = !parcel->letters[0];
    for (size_t shard = 0; parcel->fresh && shard < shards; shard++)
        parcel->letters[shard] =
            post_draft(parcel->post, shard_range(parcel->space->size, shard, shards).size);
    return (struct update){.apply = add_piece, .context = parcel};
}

struct letter *parcel_take(struct parcel *parcel, size_t shard)
{
    struct letter *letter = parcel->letters[shard];
    parcel->letters[shard] = nullptr;
    return letter;
}

void parcel_empty(struct parcel *parcel)
{
    for (size_t shard = 0; shard < parcel->post->world->servers; shard++)
        post_recycle(parcel->post, parcel_take(parcel, shard));
}

struct letter *letter_with_copy(struct post *post, const float *floats, size_t size)
{
    struct letter *letter = post_draft(post, size);
    memcpy(letter->payload, floats, size * sizeof *floats);
    return letter;
}
