#include "trainer/data/image.h"

#include "core/memory.h"
#include "trainer/data/account.h"
#include "trainer/data/precedent.h"

#include <string.h>
#include <zlib.h>

static void begin(struct blob *image)
{
    blob_reserve(image, sizeof(struct image_header));
}

static void finish(struct blob *image, struct image_header *header, const struct encoding *encoding,
                   const char *account)
{
    header->task = encoding->task;
    header->width = encoding->width;
    header->steps = encoding->steps;
    header->outputs = encoding_outputs(encoding);
    header->pixel_gain = encoding->pixel_gain;
    if (encoding->task == TASK_REGRESS) {
        header->target_scale = blob_reserve(image, 0);
        for (size_t i = 0; i < encoding->target_count; i++)
            blob_put(image, &(float){(float)(1 / encoding->targets[i].gain)}, sizeof(float));
    }
    header->account = image->size;
    blob_put_text(image, account);
    header->encoding = image->size;
    encoding_save(encoding, image);
    header->encoding_size = image->size - header->encoding;
    memcpy(image->bytes, header, sizeof *header);
}

static void account_left_out(struct text *account, const struct source *source, size_t used)
{
    if (used < source->rows)
        text_printf(account, "; left out %zu without a target", source->rows - used);
    if (source->left_out)
        text_printf(account, "; left out %zu line%s of titles, units, totals or notes",
                    source->left_out, source->left_out == 1 ? "" : "s");
}

/* Says nothing of a file that was used whole, and had no value new to the encoding. */
static void account_other_file(struct text *account, const struct binding *binding, size_t used,
                               const char *purpose)
{
    const struct source *source = binding->source;
    AUTO_TEXT struct text news = {};
    text_printf(&news, "%s: %zu rows to %s", source->name, used, purpose);
    account_left_out(&news, source, used);
    text_add_string(&news, "\n");
    if (account_new_words(&news, binding) || used < source->rows || source->left_out)
        text_add_string(account, news.bytes);
}

static bool pack_other_file(struct blob *image, struct image_rows *packed, struct scheme *scheme,
                            const struct origin *origin, const char *purpose, struct error *error)
{
    if (!origin->inputs)
        return true;
    const struct encoding *encoding = &scheme->encoding;
    bool with_labels = encoding->target_count && !encoding->targets_inside;
    struct table_precedent precedent = precedent_of(encoding);
    struct source *source = origin_read(origin, with_labels, &precedent, error);
    AUTO_BINDING struct binding binding = {};
    bool sound = source && binding_make(&binding, encoding, source, WITH_TARGETS, error) &&
                 image_pack(image, packed, &binding, nullptr, error);
    if (sound)
        account_other_file(&scheme->account, &binding, packed->count, purpose);
    source_destroy(source);
    return sound;
}

static char *write_account(const struct scheme *scheme, const struct image_header *header,
                           const char *name)
{
    struct text account = {};
    text_printf(&account, "%s: %zu rows to train on, %zu to validate", name, scheme->train.count,
                (size_t)header->parts[PART_VALIDATION].count);
    if (header->parts[PART_TEST].count)
        text_printf(&account, ", %zu to test", (size_t)header->parts[PART_TEST].count);
    account_left_out(&account, scheme->source, scheme->train.count + scheme->validation.count);
    text_printf(&account, "\n%s", scheme->account.bytes);
    return text_take(&account);
}

static bool pack_drawn(struct blob *image, struct image_header *header, const struct scheme *scheme,
                       struct error *error)
{
    AUTO_BINDING struct binding binding;
    if (!binding_make(&binding, &scheme->encoding, scheme->source, WITH_TARGETS, error) ||
        !image_pack(image, &header->parts[PART_TRAIN], &binding, &scheme->train, error))
        return false;
    if (!scheme->validation.count)
        return true;
    size_t start = blob_reserve(image, 0);
    if (!image_pack(image, &header->parts[PART_VALIDATION], &binding, &scheme->validation, error))
        return false;
    /* With the count, the digest is never 0. */
    header->held_out = (uint64_t)scheme->validation.count << 32 |
                       crc32_z(0, (const Bytef *)image->bytes + start, image->size - start);
    return true;
}

static bool pack_parts(struct blob *image, struct scheme *scheme, const struct recipe *recipe,
                       struct error *error)
{
    struct image_header header = {};
    begin(image);
    if (!pack_drawn(image, &header, scheme, error) ||
        !pack_other_file(image, &header.parts[PART_VALIDATION], scheme,
                         &recipe->origins[PART_VALIDATION], "validate", error) ||
        !pack_other_file(image, &header.parts[PART_TEST], scheme, &recipe->origins[PART_TEST],
                         "test", error))
        return false;
    AUTO_FREE char *account = write_account(scheme, &header, recipe->options.source);
    finish(image, &header, &scheme->encoding, account);
    return true;
}

bool image_build(struct blob *image, const struct recipe *recipe, struct error *error)
{
    bool with_labels = !recipe->options.target && recipe->options.task != TASK_AUTOENCODE;
    struct source *source = origin_read(&recipe->origins[PART_TRAIN], with_labels, nullptr, error);
    if (!source)
        return false;
    struct scheme scheme;
    bool sound = scheme_make(&scheme, source, &recipe->options, recipe->validation_size, error) &&
                 pack_parts(image, &scheme, recipe, error);
    scheme_clear(&scheme);
    source_destroy(source);
    return sound;
}

bool image_build_to_predict(struct blob *image, const struct encoding *encoding,
                            const struct source *source, struct error *error)
{
    struct image_header header = {};
    begin(image);
    AUTO_BINDING struct binding binding;
    if (!binding_make(&binding, encoding, source, INPUTS_ONLY, error) ||
        !image_pack(image, &header.parts[PART_TEST], &binding, nullptr, error))
        return false;
    AUTO_TEXT struct text account = {};
    account_other_file(&account, &binding, source->rows, "predict");
    finish(image, &header, encoding, account.length ? account.bytes : "");
    return true;
}

static const void *at(const char *image, uint64_t offset)
{
    return offset ? image + offset : nullptr;
}

static struct rows view_rows(const char *image, enum part part)
{
    const struct image_header *header = (const struct image_header *)image;
    const struct image_rows *packed = &header->parts[part];
    return (struct rows){
        .count = packed->count,
        .width = header->width,
        .classes = at(image, packed->classes),
        .targets = at(image, packed->targets),
        .lengths = at(image, packed->lengths),
        .storage = (enum storage)packed->storage,
        .values = at(image, packed->values),
        .byte_scale = (float)header->pixel_gain,
        .starts = at(image, packed->starts),
        .positions = at(image, packed->positions),
    };
}

void image_view(const char *image, struct dataset *dataset)
{
    const struct image_header *header = (const struct image_header *)image;
    const struct image_rows *train = &header->parts[PART_TRAIN];
    *dataset = (struct dataset){
        .task = (enum task)header->task,
        .inputs = header->width / (header->steps ? header->steps : 1),
        .steps = header->steps,
        .outputs = header->outputs,
        .unit_range = header->pixel_gain || (train->least >= 0 && train->greatest <= 1),
        .target_scale = at(image, header->target_scale),
        .train = view_rows(image, PART_TRAIN),
        .validation = view_rows(image, PART_VALIDATION),
        .test = view_rows(image, PART_TEST),
        .held_out = header->held_out,
        .account = at(image, header->account),
        .encoding = at(image, header->encoding),
        .encoding_size = header->encoding_size,
    };
}
