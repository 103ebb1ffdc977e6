#include "trainer/options.h"

#include "core/memory.h"
#include "core/suggest.h"
#include "core/text.h"
#include "trainer/option_value.h"

#include <assert.h>
#include <string.h>

static bool is_option(const char *argument)
{
    return strncmp(argument, "--", 2) == 0;
}

/* A search space writes names with underscores. */
static const struct option *find(const char *text, size_t length, struct error *error)
{
    AUTO_FREE char *name = xasprintf("%.*s", (int)length, text);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';
    const char *names[MOST_OPTIONS];
    for (size_t i = 0; i < option_count; i++)
        names[i] = option_table[i].name;
    int index = name_index(name, names, option_count);
    if (index >= 0)
        return &option_table[index];
    const char *nearest =
        strcmp(name, "lr") ? nearest_name(name, names, option_count) : "learning-rate";
    if (nearest)
        fail(error, "--%.80s: unknown option; did you mean --%s?", name, nearest);
    else
        fail(error, "--%.80s: unknown option; hpstrain --help lists them", name);
    return nullptr;
}

/* Reads `--name=value`, or `--name` with the value in `next`. Returns how many it used, or 0. */
static size_t take(struct options *options, const char *argument, const char *next,
                   struct error *error)
{
    if (!is_option(argument))
        return fail(error, "expected an option, got \"%.80s\"; see hpstrain --help", argument);
    const char *equals = strchrnul(argument, '=');
    const struct option *option = find(argument + 2, (size_t)(equals - argument - 2), error);
    if (!option)
        return 0;
    bool takes_next = !*equals && next && !is_option(next);
    const char *text = *equals ? equals + 1 : takes_next ? next : "";
    options->given[option - option_table] = text;
    if (!option_read(option, text, options, error))
        return fail_within(error, "--%s", option->name);
    return 1 + takes_next;
}

bool options_parse(struct options *options, const char *const *arguments, size_t count,
                   struct error *error)
{
    *options = (struct options){};
    for (size_t i = 0, used; i < count; i += used) {
        used = take(options, arguments[i], i + 1 < count ? arguments[i + 1] : nullptr, error);
        if (!used)
            return false;
    }
    return true;
}

static const struct option *known(const char *name)
{
    const struct option *option = find(name, strlen(name), &(struct error){});
    assert(option);
    return option;
}

bool options_given(const struct options *options, const char *name)
{
    return options->given[known(name) - option_table];
}

void options_set(struct options *options, const char *name, const char *text)
{
    const struct option *option = known(name);
    options->given[option - option_table] = text;
    option_read(option, text, options, &(struct error){});
}

char *options_record(const struct options *options, size_t *size)
{
    struct text record = {};
    for (size_t i = 0; i < option_count; i++)
        if (options->given[i] && !option_table[i].transient)
            text_printf(&record, "--%s=%s%c", option_table[i].name, options->given[i], '\0');
    *size = record.length;
    return record.bytes;
}

/* Whether what is given now leaves no place for a saved option. */
static bool displaces(const struct options *options, const struct options *saved,
                      const struct option *option)
{
    if (option->transient || options_given(options, option->name))
        return true;
    if (option == known("hidden"))
        return options_given(options, "layers") || options_given(options, "units");
    if (option == known("layers") || option == known("units"))
        return options_given(options, "hidden");
    /* A rate that suited one optimizer would ruin another. */
    return option->methods && options_given(options, "optimizer") &&
           options->optimizer.method != saved->optimizer.method;
}

bool options_inherit(struct options *options, const char *record, size_t size, struct error *error)
{
    struct options saved = {};
    for (const char *at = record; at < record + size; at += strlen(at) + 1)
        if (!take(&saved, at, nullptr, error))
            return false;
    for (size_t i = 0; i < option_count; i++)
        if (saved.given[i] && !displaces(options, &saved, &option_table[i]))
            options_set(options, option_table[i].name, saved.given[i]);
    return true;
}

/* What the option means nothing to, or nullptr if it applies. */
static const char *misfit(const struct option *option, const struct options *options,
                          bool predicting)
{
    if (predicting)
        return option->predicts ? nullptr : "predict";
    if (option->methods && !(option->methods & 1u << options->optimizer.method))
        return "this optimizer";
    enum strategy strategy = options->distribution.strategy;
    if (option->strategies && !(option->strategies & 1u << strategy))
        return strategy ? "this --distribute" : "a run without --distribute";
    bool differences = options->optimizer.curvature == CURVATURE_FINITE_DIFFERENCE;
    return differences && option == known("structural-damping") ? "finite differences" : nullptr;
}

void options_print_ignored(const struct options *options, bool predicting, FILE *stream)
{
    for (size_t i = 0; i < option_count; i++) {
        const char *subject =
            options->given[i] ? misfit(&option_table[i], options, predicting) : nullptr;
        if (subject)
            fprintf(stream, "hpstrain: note: --%s does not apply to %s, and is ignored\n",
                    option_table[i].name, subject);
    }
}

void options_print_help(FILE *stream)
{
    enum { COLUMN = 26 };
    fputs("Usage: hpstrain --data SOURCE [OPTION]...       train, and print a JSON line an epoch\n"
          "       hpstrain predict --model FILE --data FILE  print a prediction for each row\n"
          "       hpstrain check [--describe] [METRIC]...    check JSON lists of options, one a "
          "line\n",
          stream);
    for (const struct option *option = option_table; option < option_table + option_count;
         option++) {
        if (option->topic)
            fprintf(stream, "\n%s:\n", option->topic);
        int width = fprintf(stream, "  --%s %s", option->name, option->value);
        if (width >= COLUMN)
            fprintf(stream, "\n%*s%s\n", COLUMN, "", option->help);
        else
            fprintf(stream, "%*s%s\n", COLUMN - width, "", option->help);
    }
}
