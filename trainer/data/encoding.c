#include "trainer/data/encoding.h"

#include "core/memory.h"

#include <csv.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { ENCODING_VERSION = 1, SMALLEST_SAVED_FEATURE = 29 };

/* Where a feature's traits lie in one saved number, above the bit for `flags_missing`. */
enum { STYLE_SHIFT = 1, STYLE_MASK = 3, CYCLES_SHIFT = 3 };

static size_t feature_width(const struct feature *feature)
{
    if (feature->categories.count)
        return feature->categories.count;
    return 1U + feature->flags_missing + (feature->dates ? DATE_PHASES : 0);
}

void encoding_place(struct encoding *encoding)
{
    encoding->width = 0;
    for (size_t i = 0; i < encoding->feature_count; i++) {
        encoding->features[i].position = encoding->width;
        encoding->width += feature_width(&encoding->features[i]);
    }
}

size_t encoding_outputs(const struct encoding *encoding)
{
    if (encoding->task == TASK_AUTOENCODE)
        return encoding->width;
    return encoding->task == TASK_CLASSIFY ? encoding->targets->categories.count
                                           : encoding->target_count;
}

static void save_features(const struct feature *features, size_t count, struct blob *blob)
{
    blob_put_count(blob, count);
    for (const struct feature *feature = features; count--; feature++) {
        blob_put_text(blob, feature->name);
        blob_put_count(blob, feature->column);
        blob_put(blob, &feature->offset, sizeof feature->offset);
        blob_put(blob, &feature->gain, sizeof feature->gain);
        blob_put_count(blob, feature->idle_cycles << CYCLES_SHIFT | feature->dates << STYLE_SHIFT |
                                 feature->flags_missing);
        blob_put_count(blob, feature->categories.count);
        for (size_t i = 0; i < feature->categories.count; i++) {
            blob_put_text(blob, feature->categories.words[i]->key);
            blob_put_text(blob, feature->categories.words[i]->spelling);
        }
    }
}

static struct feature *load_features(struct blob_reader *reader, size_t *count, size_t columns)
{
    *count = blob_take_count(reader, reader->left / SMALLEST_SAVED_FEATURE);
    struct feature *features = NEW(struct feature, *count);
    for (struct feature *feature = features; feature < features + *count; feature++) {
        feature->name = xstrdup(blob_take_text(reader));
        feature->column = blob_take_count(reader, columns - 1);
        blob_take(reader, &feature->offset, sizeof feature->offset);
        blob_take(reader, &feature->gain, sizeof feature->gain);
        size_t traits = blob_take_count(reader, (1 << (CYCLES_SHIFT + CYCLES)) - 1);
        feature->idle_cycles = (unsigned)(traits >> CYCLES_SHIFT);
        feature->dates = (enum date_style)(traits >> STYLE_SHIFT & STYLE_MASK);
        feature->flags_missing = traits & true;
        for (size_t words = blob_take_count(reader, reader->left); words && !reader->damaged;
             words--) {
            const char *key = blob_take_text(reader), *spelling = blob_take_text(reader);
            reader->damaged |= !vocabulary_restore(&feature->categories, key, spelling);
        }
        reader->damaged |= !isfinite(feature->offset) || !isnormal(feature->gain);
    }
    return features;
}

void encoding_save(const struct encoding *encoding, struct blob *blob)
{
    blob_put_count(blob, ENCODING_VERSION);
    blob_put_count(blob, encoding->task);
    blob_put_count(blob, encoding->columns);
    blob_put_count(blob, encoding->named);
    blob_put_count(blob, encoding->sparse);
    blob_put_count(blob, encoding->targets_inside);
    blob_put_count(blob, encoding->steps);
    blob_put(blob, &encoding->pixel_gain, sizeof encoding->pixel_gain);
    save_features(encoding->features, encoding->feature_count, blob);
    save_features(encoding->targets, encoding->target_count, blob);
    blob_put(blob, &encoding->decimal_mark, sizeof encoding->decimal_mark);
}

static bool is_consistent(const struct encoding *encoding)
{
    if (encoding->task == TASK_AUTO || !encoding->columns || !encoding->width ||
        (encoding->steps && encoding->width % encoding->steps))
        return false;
    if (encoding->task == TASK_CLASSIFY && encoding->target_count != 1)
        return false;
    for (size_t i = 0; encoding->task == TASK_REGRESS && i < encoding->target_count; i++)
        if (encoding->targets[i].categories.count)
            return false;
    return encoding_outputs(encoding) > 0;
}

bool encoding_load(struct encoding *encoding, const char *bytes, size_t size, struct error *error)
{
    struct blob_reader reader = {.next = bytes, .left = size};
    *encoding = (struct encoding){};
    if (blob_take_count(&reader, UINT32_MAX) != ENCODING_VERSION)
        return fail(error, "the model's encoding of data is not of version %d", ENCODING_VERSION);
    encoding->task = (enum task)blob_take_count(&reader, TASK_AUTOENCODE);
    encoding->columns = blob_take_count(&reader, MOST_COLUMNS);
    encoding->named = blob_take_count(&reader, true);
    encoding->sparse = blob_take_count(&reader, true);
    encoding->targets_inside = blob_take_count(&reader, true);
    encoding->steps = blob_take_count(&reader, MOST_COLUMNS);
    blob_take(&reader, &encoding->pixel_gain, sizeof encoding->pixel_gain);
    encoding->features = load_features(&reader, &encoding->feature_count, encoding->columns);
    encoding->targets = load_features(&reader, &encoding->target_count, MOST_COLUMNS);
    blob_take(&reader, &encoding->decimal_mark, sizeof encoding->decimal_mark);
    encoding_place(encoding);
    return (!reader.damaged && !reader.left && is_consistent(encoding)) ||
           fail(error, "the model's encoding of data is damaged");
}

static void print_feature(const struct feature *feature, const float *outputs, bool alone,
                          FILE *stream)
{
    if (!feature->categories.count) {
        /* A float's digits of the spread, after those that a large offset takes. */
        int digits =
            FLT_DIG + 1 + (int)log10(fmin(fmax(fabs(feature->offset * feature->gain), 1), 1e9));
        fprintf(stream, "%.*g", digits, *outputs / feature->gain + feature->offset);
        return;
    }
    size_t best = 0;
    for (size_t i = 1; i < feature->categories.count; i++)
        best = outputs[i] > outputs[best] ? i : best;
    const char *spelling = feature->categories.words[best]->spelling;
    if (strpbrk(spelling, alone ? "\r\n" : "\r\n,\""))
        csv_fwrite(stream, spelling, strlen(spelling));
    else
        fputs(spelling, stream);
}

void encoding_print(const struct encoding *encoding, const float *outputs, FILE *stream)
{
    bool rebuilds = encoding->task == TASK_AUTOENCODE;
    const struct feature *features = rebuilds ? encoding->features : encoding->targets;
    size_t count = rebuilds ? encoding->feature_count : encoding->target_count;
    for (size_t i = 0; i < count; i++) {
        print_feature(&features[i], outputs + (rebuilds ? features[i].position : i), count == 1,
                      stream);
        fputc(i + 1 < count ? ',' : '\n', stream);
    }
}

static void destroy_features(struct feature *features, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(features[i].name);
        vocabulary_clear(&features[i].categories);
    }
    free(features);
}

void encoding_clear(struct encoding *encoding)
{
    destroy_features(encoding->features, encoding->feature_count);
    destroy_features(encoding->targets, encoding->target_count);
    *encoding = (struct encoding){};
}
