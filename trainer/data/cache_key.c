#include "trainer/data/cache_key.h"

#include "core/clock.h"
#include "core/memory.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Raise this with any change to the image, or to how files are read, split or encoded. */
enum { IMAGE_VERSION = 16 };

static void add_file(struct cache_key *key, const char *path)
{
    const double fine_tick = 0.02, coarse_tick = 2;
    AUTO_FREE char *real = realpath(path, nullptr);
    struct stat status;
    if (!real || stat(real, &status) != 0 || !S_ISREG(status.st_mode)) {
        key->cacheable = false;
        return;
    }
    blob_put_text(&key->request, real);
    int64_t facts[] = {(int64_t)status.st_ino, status.st_size,        status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    blob_put(&key->whole, facts, sizeof facts);
    double changed = fmin(timespec_seconds(status.st_ctim), clock_read(CLOCK_REALTIME));
    double tick = status.st_ctim.tv_nsec ? fine_tick : coarse_tick;
    key->settled_at = fmax(key->settled_at, changed + tick);
}

struct cache_key cache_key_make(const struct recipe *recipe)
{
    const struct data_options *options = &recipe->options;
    struct cache_key key = {.cacheable = true};
    AUTO_FREE char *settings =
        xasprintf("hps %s %d %d %d %a", HPS_VERSION, IMAGE_VERSION, options->task,
                  options->sequences, recipe->validation_size);
    const char *texts[] = {settings, options->source, options->target, options->ignore};
    for (size_t i = 0; i < COUNT(texts); i++)
        blob_put_text(&key.request, texts[i] ? texts[i] : "");
    for (enum part part = 0; part < PARTS; part++) {
        const struct origin *origin = &recipe->origins[part];
        blob_put_count(&key.request, origin->test);
        if (origin->generator)
            blob_put_text(&key.request, origin->inputs);
        else if (origin->inputs)
            add_file(&key, origin->inputs);
        if (origin->labels)
            add_file(&key, origin->labels);
    }
    blob_put(&key.whole, key.request.bytes, key.request.size);
    return key;
}

void cache_key_clear(struct cache_key *key)
{
    free(key->request.bytes);
    free(key->whole.bytes);
}

void cache_key_await_settling(const struct cache_key *key)
{
    double seconds = key->settled_at - clock_read(CLOCK_REALTIME);
    if (seconds > 0)
        usleep((useconds_t)(seconds * 1e6));
}

bool cache_key_is_current(const struct cache_key *key, const struct recipe *recipe)
{
    struct cache_key again = cache_key_make(recipe);
    bool same = again.whole.size == key->whole.size &&
                memcmp(again.whole.bytes, key->whole.bytes, key->whole.size) == 0;
    cache_key_clear(&again);
    return same;
}
