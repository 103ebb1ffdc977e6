/* Rows go through the encoding into the smallest storage that holds them exactly. */
#include "core/memory.h"
#include "trainer/data/date_column.h"
#include "trainer/data/image.h"

#include <float.h>
#include <math.h>
#include <string.h>

struct packer {
    struct blob *image;
    struct image_rows *packed;
    const struct binding *binding;
    struct selection selection;
    enum date_style *styles; /* of each column */

    /* The row in hand: its raw values, and its inputs that are not zero. */
    struct value *values;
    uint32_t *positions;
    float *inputs;
    size_t count;
};

static void emit(struct packer *packer, size_t position, float input)
{
    packer->positions[packer->count] = (uint32_t)position;
    packer->inputs[packer->count] = input;
    packer->count += input != 0;
    packer->packed->least = input < packer->packed->least ? input : packer->packed->least;
    packer->packed->greatest = input > packer->packed->greatest ? input : packer->packed->greatest;
}

static bool scale(const struct source *source, size_t row, const struct feature *feature,
                  const struct value *value, float *result, struct error *error)
{
    double scaled = (value->number - feature->offset) * feature->gain;
    if (fabs(scaled) <= FLT_MAX) {
        *result = (float)scaled;
        return true;
    }
    if (!source_check_number(source, row, value, error))
        return false;
    fail(error, "%g is too far from the training rows' values", value->number);
    return source_blame(source, row, value->column, error);
}

static void encode_date(struct packer *packer, const struct feature *feature,
                        const struct value *value)
{
    double days = date_read(value->text, packer->styles[value->column]);
    float phases[DATE_PHASES];
    date_phases(days, feature->idle_cycles, phases);
    emit(packer, feature->position, (float)((days - feature->offset) * feature->gain));
    for (size_t i = 0; i < DATE_PHASES; i++)
        emit(packer, feature->position + 1 + feature->flags_missing + i, phases[i]);
}

static bool encode_row(struct packer *packer, size_t row, struct error *error)
{
    const struct source *source = packer->binding->source;
    size_t count = source_row(source, row, packer->values);
    packer->count = 0;
    for (const struct value *value = packer->values; value < packer->values + count; value++) {
        const struct feature *feature = packer->binding->features[value->column];
        float input = 0;
        if (!feature)
            continue;
        if (feature->categories.count) {
            const struct word *word = value->kind == CELL_MISSING
                                          ? nullptr
                                          : vocabulary_find(&feature->categories, value);
            if (word)
                emit(packer, feature->position + word->index, 1);
        } else if (value->kind == CELL_MISSING || value->kind == CELL_PLACEHOLDER) {
            if (feature->flags_missing)
                emit(packer, feature->position + 1, 1);
        } else if (feature->dates) {
            encode_date(packer, feature, value);
        } else if (scale(source, row, feature, value, &input, error)) {
            emit(packer, feature->position, input);
        } else {
            return false;
        }
    }
    return true;
}

static void *at(const struct packer *packer, uint64_t offset)
{
    return packer->image->bytes + offset;
}

/* False, with nothing kept, if some value is not a byte; floats then report any fault. */
static bool pack_bytes(struct packer *packer)
{
    const struct source *source = packer->binding->source;
    size_t width = packer->binding->encoding->width, before = packer->image->size;
    float gain = packer->binding->encoding->pixel_gain;
    packer->packed->storage = STORAGE_BYTES;
    packer->packed->values = blob_reserve(packer->image, packer->selection.count * width);
    bool fits = true;
    for (size_t i = 0; fits && i < packer->selection.count; i++) {
        uint8_t *bytes = (uint8_t *)at(packer, packer->packed->values) + i * width;
        size_t row = packer->selection.rows[i];
        if (source->bytes && packer->binding->in_order) {
            memcpy(bytes, source->bytes + row * width, width);
            continue;
        }
        fits = encode_row(packer, row, &(struct error){});
        for (size_t j = 0; fits && j < packer->count; j++) {
            float level = packer->inputs[j] / gain + 0.5F;
            bytes[packer->positions[j]] = level > 0 && level < UINT8_MAX + 1 ? (uint8_t)level : 0;
            fits = bytes[packer->positions[j]] * gain == packer->inputs[j];
        }
    }
    if (!fits)
        packer->image->size = before;
    return fits;
}

static bool pack_floats(struct packer *packer, struct error *error)
{
    size_t width = packer->binding->encoding->width;
    packer->packed->storage = STORAGE_FLOATS;
    packer->packed->values =
        blob_reserve(packer->image, packer->selection.count * width * sizeof(float));
    for (size_t i = 0; i < packer->selection.count; i++) {
        if (!encode_row(packer, packer->selection.rows[i], error))
            return false;
        float *floats = (float *)at(packer, packer->packed->values) + i * width;
        for (size_t j = 0; j < packer->count; j++)
            floats[packer->positions[j]] = packer->inputs[j];
    }
    return true;
}

static bool pack_sparse(struct packer *packer, struct error *error)
{
    struct blob *image = packer->image, positions = {};
    struct image_rows *packed = packer->packed;
    packed->storage = STORAGE_SPARSE;
    packed->starts = blob_reserve(image, (packer->selection.count + 1) * sizeof(uint64_t));
    packed->values = blob_reserve(image, 0);
    bool sound = true;
    for (size_t i = 0; sound && i < packer->selection.count; i++) {
        sound = encode_row(packer, packer->selection.rows[i], error);
        blob_put(image, packer->inputs, packer->count * sizeof(float));
        blob_put(&positions, packer->positions, packer->count * sizeof(uint32_t));
        ((uint64_t *)at(packer, packed->starts))[i + 1] = positions.size / sizeof(uint32_t);
    }
    packed->positions = blob_reserve(image, 0);
    blob_put(image, positions.bytes, positions.size);
    free(positions.bytes);
    return sound;
}

static bool pack_inputs(struct packer *packer, struct error *error)
{
    const struct encoding *encoding = packer->binding->encoding;
    const struct source *source = packer->binding->source;
    size_t entries = source->sparse ? source->entries / source->rows : encoding->feature_count;
    if (encoding->pixel_gain && pack_bytes(packer))
        return true;
    bool sparse = entries * (sizeof(float) + sizeof(uint32_t)) < encoding->width * sizeof(float);
    return sparse ? pack_sparse(packer, error) : pack_floats(packer, error);
}

static struct value target_value(const struct packer *packer, size_t row, size_t target)
{
    const struct source *holder = targets_of(packer->binding->encoding, packer->binding->source);
    return source_value(holder, row, packer->binding->target_columns[target]);
}

static bool pack_classes(struct packer *packer, struct error *error)
{
    const struct encoding *encoding = packer->binding->encoding;
    packer->packed->classes =
        blob_reserve(packer->image, packer->selection.count * sizeof(int32_t));
    int32_t *classes = at(packer, packer->packed->classes);
    for (size_t i = 0; i < packer->selection.count; i++) {
        size_t row = packer->selection.rows[i];
        struct value value = target_value(packer, row, 0);
        const struct word *word = vocabulary_find(&encoding->targets->categories, &value);
        if (!word) {
            AUTO_FREE char *number = xasprintf("%g", value.number);
            fail(error, "no training row has the class \"%.60s\"",
                 value.text ? value.text : number);
            return source_blame(targets_of(encoding, packer->binding->source), row, value.column,
                                error);
        }
        classes[i] = (int32_t)word->index;
    }
    return true;
}

static bool pack_quantities(struct packer *packer, struct error *error)
{
    const struct encoding *encoding = packer->binding->encoding;
    const struct source *holder = targets_of(encoding, packer->binding->source);
    packer->packed->targets = blob_reserve(
        packer->image, packer->selection.count * encoding->target_count * sizeof(float));
    float *out = at(packer, packer->packed->targets);
    for (size_t i = 0; i < packer->selection.count; i++) {
        for (size_t target = 0; target < encoding->target_count; target++) {
            size_t row = packer->selection.rows[i];
            struct value value = target_value(packer, row, target);
            if (!scale(holder, row, &encoding->targets[target], &value, out++, error))
                return false;
        }
    }
    return true;
}

static void pack_lengths(struct packer *packer)
{
    const uint32_t *given = packer->binding->source->lengths;
    packer->packed->lengths =
        blob_reserve(packer->image, packer->selection.count * sizeof(uint32_t));
    uint32_t *lengths = at(packer, packer->packed->lengths),
             steps = (uint32_t)packer->binding->encoding->steps;
    for (size_t i = 0; i < packer->selection.count; i++)
        lengths[i] = given && given[packer->selection.rows[i]] < steps
                         ? given[packer->selection.rows[i]]
                         : steps;
}

static struct selection select_usable(const struct packer *packer)
{
    const struct binding *binding = packer->binding;
    struct selection usable = {.rows = NEW(uint32_t, binding->source->rows)};
    for (size_t row = 0; row < binding->source->rows; row++) {
        bool missing = false;
        for (size_t i = 0; binding->target_columns && i < binding->encoding->target_count; i++) {
            struct value value = target_value(packer, row, i);
            missing |= target_is_missing(&binding->encoding->targets[i], &value);
        }
        if (!missing)
            usable.rows[usable.count++] = (uint32_t)row;
    }
    return usable;
}

/* The file that the encoding was learnt from has been checked. Another may differ in its style. */
static bool settle_styles(struct packer *packer, bool is_checked, struct error *error)
{
    const struct source *source = packer->binding->source;
    for (size_t column = 0; !source->sparse && column < source->columns; column++) {
        const struct feature *feature = packer->binding->features[column];
        packer->styles[column] = feature ? feature->dates : NOT_DATES;
        if (packer->styles[column] && !is_checked &&
            !date_column_check(source, column, &packer->styles[column], error))
            return false;
    }
    return true;
}

static bool pack(struct packer *packer, struct error *error)
{
    const struct encoding *encoding = packer->binding->encoding;
    packer->packed->count = packer->selection.count;
    if (encoding->steps)
        pack_lengths(packer);
    if (!pack_inputs(packer, error))
        return false;
    if (!packer->binding->target_columns)
        return true;
    return encoding->task == TASK_CLASSIFY ? pack_classes(packer, error)
                                           : pack_quantities(packer, error);
}

bool image_pack(struct blob *image, struct image_rows *packed, const struct binding *binding,
                const struct selection *selection, struct error *error)
{
    const struct encoding *encoding = binding->encoding;
    const struct source *source = binding->source;
    struct packer packer = {.image = image,
                            .packed = packed,
                            .binding = binding,
                            .styles = NEW(enum date_style, source->columns),
                            .values = NEW(struct value, source->columns),
                            .positions = NEW(uint32_t, encoding->width),
                            .inputs = NEW(float, encoding->width)};
    bool sound = settle_styles(&packer, selection, error);
    if (sound) {
        packer.selection = selection ? *selection : select_usable(&packer);
        sound = selection || packer.selection.count
                    ? pack(&packer, error)
                    : fail(error, "%s: no row has a target", source->name);
        if (!selection)
            free(packer.selection.rows);
    }
    free(packer.styles);
    free(packer.values);
    free(packer.positions);
    free(packer.inputs);
    return sound;
}
