#include "trainer/data/image.h"

#include "core/memory.h"

#include <string.h>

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

static bool make_plan(struct plan *plan, const struct recipe *recipe, struct error *error)
{
    const struct source *source = plan->source;
    plan->is_taken = NEW(bool, source->columns);
    plan->encoding = (struct encoding){
        .columns = source->columns,
        .named = source->names,
        .sparse = source->sparse,
        .steps = recipe->options.sequences || source->lengths ? source->planes : 0,
    };
    if (!plan_targets(plan, recipe->options.task, error) ||
        !plan_split(plan, recipe->validation_size, error))
        return false;
    plan_target_scales(plan);
    return plan_features(plan, error);
}

static bool pack_other_file(struct blob *image, struct image_rows *packed,
                            const struct encoding *encoding, const struct origin *origin,
                            struct error *error)
{
    if (!origin->inputs)
        return true;
    bool with_labels = encoding->target_count && !encoding->targets_inside;
    struct source *source = origin_read(origin, with_labels, error);
    bool sound = source && image_pack(image, packed, encoding, source, NULL, true, error);
    source_destroy(source);
    return sound;
}

static char *write_account(const struct plan *plan, const struct image_header *header,
                           const char *name)
{
    struct blob account = {0};
    const struct source *source = plan->source;
    size_t unused = source->rows - plan->train.count - plan->validation.count;
    blob_printf(&account, "%s: %zu rows to train on, %zu to validate", name, plan->train.count,
                (size_t)header->parts[PART_VALIDATION].count);
    if (header->parts[PART_TEST].count)
        blob_printf(&account, ", %zu to test", (size_t)header->parts[PART_TEST].count);
    if (unused)
        blob_printf(&account, "; left out %zu without a target", unused);
    if (source->left_out)
        blob_printf(&account, "; left out %zu line%s of titles, units, totals or notes",
                    source->left_out, source->left_out == 1 ? "" : "s");
    blob_printf(&account, "\n%s", plan->account.bytes);
    return account.bytes;
}

static bool pack_parts(struct blob *image, const struct plan *plan, const struct recipe *recipe,
                       struct error *error)
{
    const struct encoding *encoding = &plan->encoding;
    const struct selection *selections[] = {
        [PART_TRAIN] = &plan->train, [PART_VALIDATION] = &plan->validation, [PART_TEST] = NULL};
    struct image_header header = {0};
    begin(image);
    for (enum part part = 0; part < PARTS; part++) {
        struct image_rows *packed = &header.parts[part];
        bool sound =
            selections[part] && selections[part]->count
                ? image_pack(image, packed, encoding, plan->source, selections[part], true, error)
                : pack_other_file(image, packed, encoding, &recipe->origins[part], error);
        if (!sound)
            return false;
    }
    AUTO_FREE char *account = write_account(plan, &header, recipe->options.source);
    finish(image, &header, encoding, account);
    return true;
}

bool image_build(struct blob *image, const struct recipe *recipe, struct error *error)
{
    bool with_labels = !recipe->options.target && recipe->options.task != TASK_AUTOENCODE;
    struct source *source = origin_read(&recipe->origins[PART_TRAIN], with_labels, error);
    if (!source)
        return false;
    struct plan plan = {.source = source, .options = &recipe->options};
    bool sound = make_plan(&plan, recipe, error) && pack_parts(image, &plan, recipe, error);
    encoding_clear(&plan.encoding);
    free(plan.train.rows);
    free(plan.validation.rows);
    free(plan.is_training);
    free(plan.is_taken);
    free(plan.account.bytes);
    source_destroy(source);
    return sound;
}

bool image_build_to_predict(struct blob *image, const struct encoding *encoding,
                            const struct source *source, struct error *error)
{
    struct image_header header = {0};
    begin(image);
    if (!image_pack(image, &header.parts[PART_TEST], encoding, source, NULL, false, error))
        return false;
    finish(image, &header, encoding, "");
    return true;
}

static const void *at(const char *image, uint64_t offset)
{
    return offset ? image + offset : NULL;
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
        .account = at(image, header->account),
        .encoding = at(image, header->encoding),
        .encoding_size = header->encoding_size,
    };
}
