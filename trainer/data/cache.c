/* An entry is an image followed by its key. Entries appear by rename and never change, so readers
 * take no lock. Builders take one, so that of many trials that start together one parses and the
 * others wait for it. */
#include "trainer/data/cache.h"

#include "core/clock.h"
#include "core/file.h"
#include "core/memory.h"
#include "trainer/data/cache_key.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { DEFAULT_MEGABYTES = 4096, DAYS_KEPT = 30, SECONDS_A_DAY = 86400 };
static const char entry_suffix[] = ".data", unfinished[] = "unfinished";

static double size_limit()
{
    const char *setting = getenv("HPS_CACHE_MB");
    return (setting && *setting ? strtod(setting, nullptr) : DEFAULT_MEGABYTES) * (1 << 20);
}

/* -1 unless the folder is the user's own, and closed to others. */
static int open_folder()
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool has_base = base && *base == '/';
    if (!has_base && !(home && *home == '/'))
        return -1;
    AUTO_FREE char *path = has_base ? xasprintf("%s/hps", base) : xasprintf("%s/.cache/hps", home);
    if (!folder_make(path, &(struct error){}))
        return -1;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (folder < 0 || (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
                       (!(status.st_mode & (S_IRWXG | S_IRWXO)) || fchmod(folder, S_IRWXU) == 0)))
        return folder;
    close(folder);
    return -1;
}

static bool map_entry(struct held_image *image, int folder, const char *name,
                      const struct cache_key *key)
{
    int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return false;
    struct stat status;
    size_t size =
        fstat(file, &status) == 0 && status.st_uid == geteuid() ? (size_t)status.st_size : 0;
    char *bytes = size >= sizeof(struct image_header) + key->whole.size
                      ? mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    futimens(file, nullptr); /* entries are dropped by their last use */
    close(file);
    if (bytes == MAP_FAILED)
        return false;
    const struct image_header *header = (const struct image_header *)bytes;
    size_t image_size = size - key->whole.size;
    if (header->encoding + header->encoding_size != image_size ||
        memcmp(bytes + image_size, key->whole.bytes, key->whole.size) != 0) {
        munmap(bytes, size);
        return false;
    }
    *image = (struct held_image){bytes, size};
    return true;
}

static int is_entry(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return dot && strcmp(dot, entry_suffix) == 0;
}

/* Drops the entries that were used longest ago. Trials that have one mapped keep their pages. */
static void make_room(int folder, double room)
{
    struct dirent **entries = nullptr;
    int count = scandirat(folder, ".", &entries, is_entry, nullptr);
    for (bool fits = false; !fits;) {
        const char *oldest = nullptr;
        double oldest_use = INFINITY, total = 0;
        for (int i = 0; i < count; i++) {
            struct stat status;
            if (fstatat(folder, entries[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
                continue;
            total += (double)status.st_size;
            if (timespec_seconds(status.st_mtim) < oldest_use) {
                oldest_use = timespec_seconds(status.st_mtim);
                oldest = entries[i]->d_name;
            }
        }
        bool stale = clock_unix() - oldest_use > DAYS_KEPT * SECONDS_A_DAY;
        fits = !oldest || (total <= room && !stale) || unlinkat(folder, oldest, 0) != 0;
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
}

static bool store_entry(int folder, const char *name, const struct blob *image,
                        const struct cache_key *key)
{
    unlinkat(folder, name, 0);
    unlinkat(folder, unfinished, 0);
    make_room(folder, size_limit() - (double)image->size);
    int file =
        openat(folder, unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *stream = file < 0 ? nullptr : fdopen(file, "w");
    if (!stream)
        return false;
    bool written = fwrite(image->bytes, image->size, 1, stream) &&
                   fwrite(key->whole.bytes, key->whole.size, 1, stream) && fflush(stream) == 0 &&
                   fdatasync(file) == 0;
    if (fclose(stream) == 0 && written && renameat(folder, unfinished, folder, name) == 0)
        return true;
    unlinkat(folder, unfinished, 0);
    return false;
}

static bool build_in_memory(struct held_image *image, struct blob *built,
                            const struct recipe *recipe, struct error *error)
{
    bool sound = image_build(built, recipe, error);
    *image = (struct held_image){.bytes = built->bytes};
    return sound;
}

static bool build_entry(struct held_image *image, int folder, const char *name,
                        const struct cache_key *key, const struct recipe *recipe,
                        struct error *error)
{
    cache_key_await_settling(key);
    struct blob built = {};
    if (!build_in_memory(image, &built, recipe, error))
        return false;
    if (cache_key_is_current(key, recipe) && store_entry(folder, name, &built, key) &&
        map_entry(image, folder, name, key))
        free(built.bytes);
    return true;
}

static bool get_entry(struct held_image *image, int folder, const struct cache_key *key,
                      const struct recipe *recipe, struct error *error)
{
    AUTO_FREE char *name = xasprintf(
        "%08lx%s", crc32_z(0, (const Bytef *)key->request.bytes, key->request.size), entry_suffix);
    if (map_entry(image, folder, name, key))
        return true;
    int lock = openat(folder, "lock", O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    bool sound = lock >= 0 && flock(lock, LOCK_EX) == 0
                     ? map_entry(image, folder, name, key) ||
                           build_entry(image, folder, name, key, recipe, error)
                     : build_in_memory(image, &(struct blob){}, recipe, error);
    if (lock >= 0)
        close(lock);
    return sound;
}

bool cache_get(struct held_image *image, const struct recipe *recipe, struct error *error)
{
    struct cache_key key = cache_key_make(recipe);
    int folder = key.cacheable && size_limit() > 0 ? open_folder() : -1;
    bool sound = folder >= 0 ? get_entry(image, folder, &key, recipe, error)
                             : build_in_memory(image, &(struct blob){}, recipe, error);
    if (folder >= 0)
        close(folder);
    cache_key_clear(&key);
    return sound;
}

void cache_release(struct held_image *image)
{
    if (image->mapped_size)
        munmap(image->bytes, image->mapped_size);
    else
        free(image->bytes);
    *image = (struct held_image){};
}
