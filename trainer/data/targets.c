/* Which columns are to be predicted, and whether as classes or as numbers. Classes are gathered
 * from all rows, and the split then puts each of them among the training rows. */
#include "core/memory.h"
#include "core/table.h"
#include "trainer/data/account.h"
#include "trainer/data/survey.h"

#include <string.h>

enum {
    FEW_CLASSES = 20, /* whole numbers with more values than this are a quantity */
    MOST_CLASSES = 100000,
};

static const char *const class_names[] = {"label", "class"};
static const char *const target_names[] = {"target", "label", "class"};

const struct source *targets_of(const struct encoding *encoding, const struct source *source)
{
    return encoding->targets_inside ? source : source->labels;
}

bool target_is_missing(const struct feature *target, const struct value *value)
{
    return value->kind == CELL_MISSING ||
           (value->kind == CELL_PLACEHOLDER && !vocabulary_find(&target->categories, value));
}

static bool is_named(const struct source *source, size_t column, const char *const *names,
                     size_t count)
{
    for (size_t i = 0; source->names && i < count; i++)
        if (table_compare_names(source->names[column], names[i]) == 0)
            return true;
    return false;
}

/* Of the columns that are not left out, the one that is named like a target, or else the last. */
static size_t likely_target(const struct scheme *scheme)
{
    const struct source *source = scheme->source;
    size_t matches = 0, match = 0, last = 0;
    for (size_t column = 0; column < source->columns; column++) {
        if (scheme->is_taken[column])
            continue;
        last = column;
        if (is_named(source, column, target_names, COUNT(target_names))) {
            match = column;
            matches++;
        }
    }
    return matches == 1 ? match : last;
}

/* Leaving an identifier out would hide that the two files may list their rows in other orders. */
static bool check_labels(const struct source *labels, struct error *error)
{
    for (size_t column = 0; labels->names && labels->columns > 1 && column < labels->columns;
         column++)
        if (is_named_like_an_id(labels->names[column]))
            return fail(error,
                        "%s: column %zu is an identifier or an index; a file of labels holds only "
                        "targets, in the order of the data's rows",
                        labels->name, column + 1);
    return true;
}

static bool choose_columns(struct scheme *scheme, struct error *error)
{
    const struct source *source = scheme->source;
    struct encoding *encoding = &scheme->encoding;
    const char *wanted = scheme->options->target;
    if (wanted && source->sparse)
        return fail(error, "%s: a LIBSVM file's target is its first field; leave out --target",
                    source->name);
    if (!wanted && scheme->options->task == TASK_AUTOENCODE)
        return true;
    if (!wanted && !source->labels && source->planes)
        return fail(error, "%s has no labels beside it; give --target FILE, or --task autoencode",
                    source->name);
    encoding->targets_inside = wanted || !source->labels;
    const struct source *holder = targets_of(encoding, source);
    if (!encoding->targets_inside && !check_labels(holder, error))
        return false;
    AUTO_FREE size_t *columns = NEW(size_t, holder->columns);
    size_t count = 0;
    if (wanted && !source_find_columns(source, wanted, columns, &count, error))
        return fail_within(error, "--target");
    if (!wanted && encoding->targets_inside)
        columns[count++] = likely_target(scheme);
    for (; !encoding->targets_inside && count < holder->columns; count++)
        columns[count] = count;

    encoding->targets = NEW(struct feature, count);
    encoding->target_count = count;
    for (size_t i = 0; i < count; i++) {
        const char *name = holder->names ? holder->names[columns[i]] : "";
        encoding->targets[i] = (struct feature){xstrdup(name), columns[i], .gain = 1};
        if (encoding->targets_inside)
            scheme->is_taken[columns[i]] = true;
    }
    return true;
}

/* Placeholders are classes only among words, and fractions soon stop being worth counting. */
static struct tally tally_target(const struct source *holder, struct feature *target,
                                 enum task task)
{
    struct tally tally = {};
    for (size_t row = 0; row < holder->rows; row++) {
        struct value value = source_value(holder, row, target->column);
        tally_add(&tally, &value);
    }
    size_t most = task == TASK_AUTO && tally.fractions && !tally.words ? FEW_CLASSES : MOST_CLASSES;
    bool wordy = tally.words || !tally.numbers;
    for (size_t row = 0; row < holder->rows && target->categories.count <= most; row++) {
        struct value value = source_value(holder, row, target->column);
        if (value.kind == CELL_NUMBER || (wordy && value.kind != CELL_MISSING))
            vocabulary_add(&target->categories, &value);
    }
    return tally;
}

static enum task infer_task(const struct scheme *scheme, const struct tally *tally)
{
    const struct source *holder = targets_of(&scheme->encoding, scheme->source);
    const struct feature *target = scheme->encoding.targets;
    size_t values = target->categories.count;
    if (tally->words || !tally->numbers)
        return tally_is_numeric(tally, &target->categories) ? TASK_REGRESS : TASK_CLASSIFY;
    if (tally->fractions || values > MOST_CLASSES || (values > 2 && 2 * values > tally->numbers))
        return TASK_REGRESS;
    bool is_labels = !scheme->encoding.targets_inside ||
                     is_named(holder, target->column, class_names, COUNT(class_names));
    bool numbered = (tally->least == 0 || tally->least == 1) &&
                    tally->greatest - tally->least + 1 == (double)values;
    return values <= FEW_CLASSES || (is_labels && numbered) ? TASK_CLASSIFY : TASK_REGRESS;
}

static bool check_classes(struct scheme *scheme, const struct tally *tally, struct error *error)
{
    const struct source *holder = targets_of(&scheme->encoding, scheme->source);
    struct feature *target = scheme->encoding.targets;
    bool guessed = scheme->options->task == TASK_AUTO;
    size_t classes = target->categories.count, rows = holder->rows - tally->missing;
    vocabulary_settle(&target->categories, SIZE_MAX);
    if (classes < 2)
        fail(error, "the target has %s, so there is nothing to learn",
             classes ? "only one value" : "no values");
    else if (classes > MOST_CLASSES || (guessed && classes > FEW_CLASSES && 2 * classes > rows))
        fail(error, "the target has a different value in most rows, so they are no classes");
    else
        return true;
    return fail_within(error, "%s: column %zu%s%.60s%s", holder->name, target->column + 1,
                       *target->name ? " (" : "", target->name, *target->name ? ")" : "");
}

static bool check_quantities(const struct source *holder, struct feature *target,
                             struct error *error)
{
    vocabulary_clear(&target->categories);
    for (size_t row = 0; row < holder->rows; row++) {
        struct value value = source_value(holder, row, target->column);
        if (!target_is_missing(target, &value) && !source_check_number(holder, row, &value, error))
            return false;
    }
    return true;
}

static const char *advice_on_guess(const struct scheme *scheme)
{
    bool guessed = scheme->encoding.targets_inside && !scheme->options->target;
    return guessed ? "; --target chooses another column" : "";
}

static void account_targets(struct scheme *scheme)
{
    const struct encoding *encoding = &scheme->encoding;
    struct text *account = &scheme->account;
    for (size_t i = 0; i < (encoding->targets_inside ? encoding->target_count : 1); i++) {
        const struct feature *target = &encoding->targets[i];
        text_printf(account, "  %s", encoding->targets_inside ? "" : "labels");
        if (encoding->targets_inside)
            account_column(account, scheme->source, target->column);
        if (encoding->task == TASK_CLASSIFY) {
            text_printf(account, ": target, %zu classes", target->categories.count);
            account_words(account, &target->categories);
            if (scheme->options->task == TASK_AUTO && encoding->targets_inside &&
                target->categories.count > 2 &&
                !isnan(target->categories.words[target->categories.count - 1]->number))
                text_printf(account, "; --task regress takes it as a quantity");
        } else {
            text_printf(account, encoding->task == TASK_REGRESS ? ": target, a quantity"
                                                                : ": left out, the target");
        }
        text_printf(account, "%s\n", advice_on_guess(scheme));
    }
}

bool scheme_choose_targets(struct scheme *scheme, struct error *error)
{
    struct encoding *encoding = &scheme->encoding;
    enum task task = scheme->options->task;
    if (!choose_columns(scheme, error))
        return false;
    const struct source *holder = targets_of(encoding, scheme->source);
    encoding->task = task == TASK_AUTO && encoding->target_count > 1 ? TASK_REGRESS : task;
    if (task == TASK_CLASSIFY && encoding->target_count > 1)
        return fail(error, "%s: classes are one column, and the target has %zu", holder->name,
                    encoding->target_count);
    if (encoding->task == TASK_AUTO || encoding->task == TASK_CLASSIFY) {
        struct tally tally = tally_target(holder, encoding->targets, task);
        encoding->task = task ? task : infer_task(scheme, &tally);
        if (encoding->task == TASK_CLASSIFY && !check_classes(scheme, &tally, error))
            return fail(error, "%s%s", error->message, advice_on_guess(scheme));
    }
    for (size_t i = 0; encoding->task == TASK_REGRESS && i < encoding->target_count; i++)
        if (!check_quantities(holder, &encoding->targets[i], error))
            return false;
    if (encoding->target_count)
        account_targets(scheme);
    return true;
}

void scheme_scale_targets(struct scheme *scheme)
{
    struct encoding *encoding = &scheme->encoding;
    const struct source *holder = targets_of(encoding, scheme->source);
    for (size_t i = 0; encoding->task == TASK_REGRESS && i < encoding->target_count; i++) {
        struct tally tally = {};
        for (size_t row = 0; row < holder->rows; row++) {
            struct value value = source_value(holder, row, encoding->targets[i].column);
            if (scheme->is_training[row])
                tally_add(&tally, &value);
        }
        tally_standardize(&tally, &encoding->targets[i]);
    }
}
