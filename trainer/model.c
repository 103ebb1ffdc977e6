#include "trainer/model.h"

#include "core/memory.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { VERSION = 2, MOST_MEMORY_VECTORS = 2 };
[[gnu::nonstring]] static const char magic[8] = "hpsmodel";

struct header {
    char magic[sizeof magic];
    uint64_t version;
    uint64_t inputs, steps, layers, activation, loss, code, reconstructs;
    uint64_t units[MOST_LAYERS];
    uint64_t has_last, memory_vectors, options_size, encoding_size;
    uint64_t method, best_epoch, held_out;
    struct progress progress;
};

static struct header header_of(const struct model *model)
{
    const struct shape *shape = &model->shape;
    struct header header = {
        .version = VERSION,
        .inputs = shape->inputs,
        .steps = shape->steps,
        .layers = shape->layers,
        .activation = shape->activation,
        .loss = shape->loss,
        .code = shape->code,
        .reconstructs = shape->reconstructs,
        .has_last = model->last != model->best,
        .memory_vectors = model->memory_vectors,
        .options_size = model->options_size,
        .encoding_size = model->encoding_size,
        .method = model->method,
        .best_epoch = model->best_epoch,
        .held_out = model->held_out,
        .progress = model->progress,
    };
    memcpy(header.magic, magic, sizeof magic);
    for (size_t i = 0; i < shape->layers; i++)
        header.units[i] = shape->units[i];
    return header;
}

static void put(FILE *file, uint32_t *checksum, const void *bytes, size_t size)
{
    if (!size)
        return;
    *checksum = crc32_z(*checksum, bytes, size);
    fwrite(bytes, 1, size, file);
}

static void put_vectors(FILE *file, uint32_t *checksum, const struct model *model)
{
    size_t count = net_lay_out(&model->shape, nullptr).size;
    if (model->next_piece) {
        for (const float *piece; (piece = model->next_piece(model->context, &count));)
            put(file, checksum, piece, count * sizeof *piece);
        return;
    }
    put(file, checksum, model->best, count * sizeof(float));
    if (model->last != model->best)
        put(file, checksum, model->last, count * sizeof(float));
    put(file, checksum, model->memory, model->memory_vectors * count * sizeof(float));
}

static bool write_file(const struct model *model, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    struct header header = header_of(model);
    uint32_t checksum = 0;
    put(file, &checksum, &header, sizeof header);
    put_vectors(file, &checksum, model);
    put(file, &checksum, model->options, model->options_size);
    put(file, &checksum, model->encoding, model->encoding_size);
    fwrite(&checksum, sizeof checksum, 1, file);
    bool written = fflush(file) == 0 && !ferror(file) && fdatasync(fileno(file)) == 0;
    return fclose(file) == 0 && written;
}

/* A link is followed, so that it stays one. */
static char *place_of(const char *path)
{
    char *linked = realpath(path, nullptr);
    return linked ? linked : xstrdup(path);
}

static char *draft_beside(const char *place)
{
    return xasprintf("%s.%d.part", place, getpid());
}

bool model_write(const struct model *model, const char *path, struct error *error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    AUTO_FREE char *place = place_of(path), *draft = draft_beside(place);
    bool written = write_file(model, draft) && rename(draft, place) == 0;
    if (!written) {
        fail_errno(error, "cannot write %s", path);
        unlink(draft);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return written;
}

static bool begins_like_a_model(const char *path)
{
    char start[sizeof magic] = {};
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return memcmp(start, magic, size) == 0;
}

bool model_check_place(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || !begins_like_a_model(path)))
        return fail(error, "%s exists and is not a model; name another file", path);
    /* Only making the draft shows that it can be made. */
    AUTO_FREE char *place = place_of(path), *draft = draft_beside(place);
    FILE *file = fopen(draft, "we");
    if (!file)
        return fail(error, "cannot write %s: %m", path);
    fclose(file);
    unlink(draft);
    return true;
}

static bool is_sound(const struct header *header)
{
    if (header->layers < 1 || header->layers > MOST_LAYERS)
        return false;
    for (size_t i = 0; i < header->layers; i++)
        if (header->units[i] < 1 || header->units[i] >= MOST_UNITS)
            return false;
    return header->inputs >= 1 && header->inputs < MOST_UNITS && header->steps < MOST_UNITS &&
           (!header->steps || (header->layers > 1 && !header->reconstructs)) &&
           header->activation < ACTIVATION_LINEAR && header->loss < LOSS_COUNT &&
           header->code < header->layers && header->reconstructs <= 1 && header->has_last <= 1 &&
           header->memory_vectors <= MOST_MEMORY_VECTORS && header->method < METHOD_COUNT &&
           isfinite(header->progress.first_loss) && isfinite(header->progress.damping);
}

static struct shape shape_in(const struct header *header)
{
    struct shape shape = {.inputs = header->inputs,
                          .steps = header->steps,
                          .layers = header->layers,
                          .activation = header->activation,
                          .loss = header->loss,
                          .code = header->code,
                          .reconstructs = header->reconstructs};
    for (size_t i = 0; i < shape.layers; i++)
        shape.units[i] = header->units[i];
    return shape;
}

static bool fail_damaged(struct error *error)
{
    return fail(error, "the model is damaged or cut short; train and save it again");
}

static bool fail_foreign(struct error *error)
{
    return fail(error, "not a model; hpstrain --save writes one");
}

static bool read_header(struct header *header, const char *bytes, size_t size, struct error *error)
{
    if (size < sizeof magic || memcmp(bytes, magic, sizeof magic) != 0)
        return fail_foreign(error);
    if (size < sizeof *header)
        return fail_damaged(error);
    memcpy(header, bytes, sizeof *header);
    return header->version == VERSION ||
           fail(error, "the model has format %lu, and this hpstrain reads format %d",
                (unsigned long)header->version, VERSION);
}

bool model_parse(struct model *model, const char *bytes, size_t size, struct error *error)
{
    struct header header = {};
    if (!read_header(&header, bytes, size, error))
        return false;
    if (!is_sound(&header) || header.options_size > size || header.encoding_size > size)
        return fail_damaged(error);
    struct shape shape = shape_in(&header);
    size_t vector = net_lay_out(&shape, nullptr).size;
    size_t vectors = (1 + header.has_last + header.memory_vectors) * vector * sizeof(float);
    if (sizeof header + vectors + header.options_size + header.encoding_size != size)
        return fail_damaged(error);

    const float *best = (const float *)(bytes + sizeof header);
    const char *options = bytes + sizeof header + vectors;
    if (header.options_size && options[header.options_size - 1])
        return fail_damaged(error);
    *model = (struct model){
        .shape = shape,
        .best = best,
        .encoding = options + header.options_size,
        .encoding_size = header.encoding_size,
        .options = options,
        .options_size = header.options_size,
        .last = best + header.has_last * vector,
        .memory = best + (header.has_last + 1) * vector,
        .memory_vectors = header.memory_vectors,
        .method = header.method,
        .progress = header.progress,
        .best_epoch = header.best_epoch,
        .held_out = header.held_out,
    };
    return true;
}

static bool parse_mapping(struct model *model, const char *bytes, size_t size, struct error *error)
{
    uint32_t checksum;
    size -= sizeof checksum;
    memcpy(&checksum, bytes + size, sizeof checksum);
    return model_parse(model, bytes, size, error) &&
           (checksum == crc32_z(0, (const Bytef *)bytes, size) || fail_damaged(error));
}

static bool map_file(struct model *model, int file, struct error *error)
{
    struct stat status;
    if (fstat(file, &status) < 0 || !S_ISREG(status.st_mode) ||
        status.st_size < (off_t)sizeof magic)
        return fail_foreign(error);
    size_t size = (size_t)status.st_size;
    void *mapping = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (mapping == MAP_FAILED)
        return fail_errno(error, "cannot map it");
    bool sound = parse_mapping(model, mapping, size, error);
    model->mapping = mapping;
    model->mapping_size = size;
    if (!sound)
        model_release(model);
    return sound;
}

bool model_read(struct model *model, const char *path, struct error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fail(error, "%s: %m", path);
    bool read = map_file(model, file, error);
    close(file);
    return read || fail_within(error, "%s", path);
}

void model_release(struct model *model)
{
    if (model->mapping)
        munmap(model->mapping, model->mapping_size);
    *model = (struct model){};
}
