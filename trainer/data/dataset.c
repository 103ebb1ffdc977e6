/* options -> recipe -> (source -> scheme -> image, unless it is cached) -> a view of the image. */
#include "trainer/data/dataset.h"

#include "core/memory.h"
#include "trainer/data/cache.h"
#include "trainer/data/precedent.h"

#include <math.h>
#include <string.h>

struct open_dataset {
    struct dataset dataset;
    struct held_image image;
    struct encoding encoding; /* only to predict */
};

static bool resolve_validation(struct recipe *recipe, const char *validation, struct error *error)
{
    recipe->validation_size = NAN;
    if (!validation)
        return true;
    double size;
    if (cell_read(validation, '.', &size) != CELL_NUMBER) {
        recipe->validation_size = 0;
        return origin_locate(&recipe->origins[PART_VALIDATION], validation, false, error);
    }
    recipe->validation_size = size;
    bool is_count = size == floor(size) && !strchr(validation, '%');
    return (size >= 0 && (size < 1 || is_count)) ||
           fail(error, "expected a share below 1, a number of rows or a file, got %s", validation);
}

static bool resolve(struct recipe *recipe, const struct data_options *options, struct error *error)
{
    struct origin *train = &recipe->origins[PART_TRAIN], *test = &recipe->origins[PART_TEST];
    recipe->options = *options;
    if (!origin_locate(train, options->source, false, error))
        return false;
    if (train->generator && !options->task)
        recipe->options.task = generator_task(train->generator);
    /* A bare word is a column's name, even if some file goes by it too. */
    if (options->target && strpbrk(options->target, "./-") && is_file(options->target) &&
        !train->generator) {
        free(train->labels);
        train->labels = xstrdup(options->target);
        recipe->options.target = nullptr;
    }
    if (!resolve_validation(recipe, options->validation, error))
        return fail_within(error, "--validation");
    if (options->test_source)
        return origin_locate(test, options->test_source, false, error) ||
               fail_within(error, "--test");
    return !options->test || origin_locate(test, options->source, true, error);
}

static struct dataset *view_or_close(struct open_dataset *open, bool sound)
{
    if (!sound) {
        dataset_close(&open->dataset);
        return nullptr;
    }
    image_view(open->image.bytes, &open->dataset);
    return &open->dataset;
}

struct dataset *dataset_open(const struct data_options *options, struct error *error)
{
    struct open_dataset *open = NEW(struct open_dataset, 1);
    struct recipe recipe = {};
    bool sound = resolve(&recipe, options, error) && cache_get(&open->image, &recipe, error);
    for (enum part part = 0; part < PARTS; part++)
        origin_clear(&recipe.origins[part]);
    return view_or_close(open, sound);
}

struct dataset *dataset_open_to_predict(const struct data_options *options, const char *encoding,
                                        size_t encoding_size, struct error *error)
{
    struct open_dataset *open = NEW(struct open_dataset, 1);
    struct origin origin = {};
    struct source *source = nullptr;
    struct blob image = {};
    if (encoding_load(&open->encoding, encoding, encoding_size, error) &&
        origin_locate(&origin, options->source, options->test, error)) {
        struct table_precedent precedent = precedent_of(&open->encoding);
        source = origin_read(&origin, false, &precedent, error);
    }
    bool sound = source && image_build_to_predict(&image, &open->encoding, source, error);
    open->image.bytes = image.bytes;
    source_destroy(source);
    origin_clear(&origin);
    return view_or_close(open, sound);
}

/* The decimal mark tells only how the file was saved. */
static struct blob without_decimal_mark(const char *bytes, size_t size)
{
    struct encoding encoding;
    struct blob blob = {};
    if (encoding_load(&encoding, bytes, size, &(struct error){})) {
        encoding.decimal_mark = '\0';
        encoding_save(&encoding, &blob);
    }
    encoding_clear(&encoding);
    return blob;
}

bool dataset_is_encoded_as(const struct dataset *dataset, const char *encoding,
                           size_t encoding_size)
{
    struct blob own = without_decimal_mark(dataset->encoding, dataset->encoding_size),
                saved = without_decimal_mark(encoding, encoding_size);
    bool same = own.size && own.size == saved.size && memcmp(own.bytes, saved.bytes, own.size) == 0;
    free(own.bytes);
    free(saved.bytes);
    return same;
}

void dataset_print_prediction(const struct dataset *dataset, const float *outputs, FILE *stream)
{
    encoding_print(&((const struct open_dataset *)dataset)->encoding, outputs, stream);
}

void dataset_close(struct dataset *dataset)
{
    if (!dataset)
        return;
    struct open_dataset *open = (struct open_dataset *)dataset;
    cache_release(&open->image);
    encoding_clear(&open->encoding);
    free(open);
}
