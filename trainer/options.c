#include "trainer/options.h"

#include "core/memory.h"
#include "core/suggest.h"
#include "trainer/data/blob.h"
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
    return NULL;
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
    *options = (struct options){0};
    for (size_t i = 0, used; i < count; i += used) {
        used = take(options, arguments[i], i + 1 < count ? arguments[i + 1] : NULL, error);
        if (!used)
            return false;
    }
    return true;
}

bool options_given(const struct options *options, const char *name)
{
    struct error error;
    const struct option *option = find(name, strlen(name), &error);
    assert(option);
    return options->given[option - option_table];
}

static bool applies(const struct option *option, const struct options *options)
{
    return !option->methods || option->methods & 1u << options->optimizer.method;
}

char *options_record(const struct options *options, size_t *size)
{
    struct blob record = {0};
    for (size_t i = 0; i < option_count; i++)
        if (options->given[i] && !option_table[i].transient)
            blob_printf(&record, "--%s=%s%c", option_table[i].name, options->given[i], '\0');
    *size = record.size;
    return record.bytes;
}

bool options_inherit(struct options *options, const char *record, size_t size, struct error *error)
{
    struct options saved = {0};
    for (const char *at = record; at < record + size; at += strlen(at) + 1)
        if (!take(&saved, at, NULL, error))
            return false;
    /* A rate that suited one optimizer would ruin another. */
    bool switched =
        options_given(options, "optimizer") && options->optimizer.method != saved.optimizer.method;
    for (size_t i = 0; i < option_count; i++) {
        const struct option *option = &option_table[i];
        if (!saved.given[i] || options->given[i] || option->transient ||
            (switched && option->methods))
            continue;
        options->given[i] = saved.given[i];
        option_read(option, saved.given[i], options, error);
    }
    return true;
}

void options_print_ignored(const struct options *options, FILE *stream)
{
    for (size_t i = 0; i < option_count; i++)
        if (options->given[i] && !applies(&option_table[i], options))
            fprintf(stream,
                    "hpstrain: note: --%s does not apply to this optimizer, and is ignored\n",
                    option_table[i].name);
}

void options_print_help(FILE *stream)
{
    enum { COLUMN = 26 };
    fputs("Usage: hpstrain --data SOURCE [OPTION]...       train, and print a JSON line an epoch\n"
          "       hpstrain predict --model FILE --data FILE  print a prediction for each row\n"
          "       hpstrain check                             check JSON lists of options, one a "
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
