#include "trainer/data/scheme.h"

#include "core/memory.h"
#include "trainer/data/account.h"

static bool take_ignored(struct scheme *scheme, struct error *error)
{
    AUTO_FREE size_t *columns = NEW(size_t, scheme->source->columns);
    size_t count;
    if (scheme->source->sparse)
        return fail(error, "--ignore: %s is a LIBSVM file, which has no columns to name",
                    scheme->source->name);
    if (!source_find_columns(scheme->source, scheme->options->ignore, columns, &count, error))
        return fail_within(error, "--ignore");
    for (size_t i = 0; i < count; i++) {
        scheme->is_taken[columns[i]] = true;
        text_printf(&scheme->account, "  ");
        account_column(&scheme->account, scheme->source, columns[i]);
        text_printf(&scheme->account, ": left out, as asked\n");
    }
    return true;
}

bool scheme_make(struct scheme *scheme, const struct source *source,
                 const struct data_options *options, double validation_size, struct error *error)
{
    *scheme = (struct scheme){source, options, .is_taken = NEW(bool, source->columns)};
    scheme->encoding = (struct encoding){
        .columns = source->columns,
        .named = source->names,
        .sparse = source->sparse,
        .decimal_mark = source->decimal_mark,
        .steps = options->sequences || source->lengths ? source->planes : 0,
    };
    if ((options->ignore && !take_ignored(scheme, error)) ||
        !scheme_choose_targets(scheme, error) || !scheme_split(scheme, validation_size, error))
        return false;
    scheme_scale_targets(scheme);
    return scheme_choose_features(scheme, error);
}

void scheme_clear(struct scheme *scheme)
{
    encoding_clear(&scheme->encoding);
    free(scheme->train.rows);
    free(scheme->validation.rows);
    free(scheme->is_training);
    free(scheme->is_taken);
    text_clear(&scheme->account);
}
