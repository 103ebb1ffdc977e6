#include "trainer/data/binding.h"

#include "core/memory.h"
#include "core/table.h"

#include <string.h>

/* A source's columns in the order of their names, so that wide files bind quickly. */
struct directory {
    const struct source *source;
    size_t *columns;
    bool *bound;
};

static int by_name(const void *first, const void *second, void *names)
{
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    int order = table_compare_names(((const char **)names)[a], ((const char **)names)[b]);
    return order ? order : a < b ? -1 : 1;
}

/* Columns of one name are handed out from left to right, exact spellings first. */
static bool find_by_name(const struct directory *directory, const char *name, size_t *column,
                         struct error *error)
{
    const char **names = directory->source->names;
    size_t low = 0, high = directory->source->columns, found = SIZE_MAX;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table_compare_names(names[directory->columns[middle]], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < directory->source->columns; i++) {
        size_t candidate = directory->columns[i];
        if (table_compare_names(names[candidate], name) != 0)
            break;
        bool exact = strcmp(names[candidate], name) == 0;
        if (!directory->bound[candidate] && (exact || found == SIZE_MAX))
            found = candidate;
        if (found == candidate && exact)
            break;
    }
    if (found == SIZE_MAX) {
        fail(error, "the column \"%.60s\" of the training data is missing", name);
        return cell_is_utf8(name) ? table_blame_encoding(names, directory->source->columns, error)
                                  : table_blame_encoding(&name, 1, error);
    }
    directory->bound[found] = true;
    *column = found;
    return true;
}

static bool bind_by_name(struct binding *binding, struct error *error)
{
    const struct encoding *encoding = binding->encoding;
    const struct source *source = binding->source;
    AUTO_FREE size_t *columns = NEW(size_t, source->columns);
    AUTO_FREE bool *bound = NEW(bool, source->columns);
    for (size_t column = 0; column < source->columns; column++)
        columns[column] = column;
    qsort_r(columns, source->columns, sizeof *columns, by_name, source->names);
    struct directory directory = {source, columns, bound};
    for (size_t i = 0;
         binding->target_columns && encoding->targets_inside && i < encoding->target_count; i++)
        if (!find_by_name(&directory, encoding->targets[i].name, &binding->target_columns[i],
                          error))
            return false;
    for (size_t i = 0, column = 0; i < encoding->feature_count; i++) {
        if (!find_by_name(&directory, encoding->features[i].name, &column, error))
            return false;
        binding->features[column] = &encoding->features[i];
    }
    return true;
}

static bool bind_by_position(struct binding *binding, struct error *error)
{
    const struct encoding *encoding = binding->encoding;
    size_t columns = binding->source->columns;
    size_t optional =
        encoding->targets_inside && !binding->target_columns ? encoding->target_count : 0;
    bool lacks_targets = optional && columns + optional == encoding->columns;
    if (!encoding->sparse && columns != encoding->columns && !lacks_targets)
        return fail(error, "it has %zu columns, and the training data had %zu%s", columns,
                    encoding->columns, optional ? " with the target" : "");
    for (size_t i = 0; i < encoding->feature_count; i++) {
        size_t column = encoding->features[i].column;
        for (size_t j = 0; lacks_targets && j < encoding->target_count; j++)
            column -= encoding->targets[j].column < encoding->features[i].column;
        if (column < columns)
            binding->features[column] = &encoding->features[i];
    }
    return true;
}

static bool has_same_names(const struct encoding *encoding, const struct source *source)
{
    bool same = source->columns == encoding->columns;
    for (size_t i = 0; same && i < encoding->feature_count; i++)
        same = strcmp(source->names[encoding->features[i].column], encoding->features[i].name) == 0;
    for (size_t i = 0; same && encoding->targets_inside && i < encoding->target_count; i++)
        same = encoding->targets[i].column < source->columns &&
               strcmp(source->names[encoding->targets[i].column], encoding->targets[i].name) == 0;
    return same;
}

static bool bind_columns(struct binding *binding, struct error *error)
{
    const struct encoding *encoding = binding->encoding;
    const struct source *source = binding->source;
    if (source->sparse != encoding->sparse)
        return fail(error, "this is %sa LIBSVM file, unlike the training data",
                    source->sparse ? "" : "not ");
    if (encoding->steps && source->planes && source->planes != encoding->steps)
        return fail(error, "its sequences have %zu steps, and the training data's had %zu",
                    source->planes, encoding->steps);
    if (binding->target_columns && !encoding->targets_inside &&
        (!source->labels || source->labels->columns != encoding->target_count))
        return fail(error, "no labels like the training data's lie beside it; name the two files "
                           "as in X_test.npy and y_test.npy, or with \"images\" and \"labels\"");
    bool by_names = encoding->named && source->names && !has_same_names(encoding, source);
    return by_names ? bind_by_name(binding, error) : bind_by_position(binding, error);
}

bool binding_make(struct binding *binding, const struct encoding *encoding,
                  const struct source *source, enum binding_scope scope, struct error *error)
{
    *binding = (struct binding){encoding, source,
                                .features = NEW(const struct feature *, source->columns)};
    if (scope == WITH_TARGETS && encoding->task != TASK_AUTOENCODE) {
        binding->target_columns = NEW(size_t, encoding->target_count);
        for (size_t i = 0; i < encoding->target_count; i++)
            binding->target_columns[i] = encoding->targets[i].column;
    }
    if (!bind_columns(binding, error))
        return fail_within(error, "%s", source->name);
    binding->in_order = source->columns == encoding->width;
    for (size_t column = 0; binding->in_order && column < source->columns; column++)
        binding->in_order =
            binding->features[column] && binding->features[column]->position == column;
    return true;
}

void binding_clear(struct binding *binding)
{
    free(binding->features);
    free(binding->target_columns);
}
