#include "client/arguments.h"

#include "core/memory.h"
#include "core/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DIR, JSON, HELP, VERSION, COMMON_OPTIONS };
static const struct option_type common_options[] = {
    [DIR] = {.name = "dir", .value = "FOLDER"},
    [JSON] = {.name = "json"},
    [HELP] = {.name = "help", .letter = 'h'},
    [VERSION] = {.name = "version"},
};

/* The common options, and once it is known the subcommand's. */
struct known {
    const struct option_type *types[COMMON_OPTIONS + MOST_OPTIONS];
    const char *names[COMMON_OPTIONS + MOST_OPTIONS];
    const char *values[COMMON_OPTIONS + MOST_OPTIONS];
    size_t count;
};

static void learn(struct known *known, const struct option_type *types, size_t count)
{
    for (size_t i = 0; i < count && types[i].name; i++) {
        known->types[known->count] = &types[i];
        known->names[known->count++] = types[i].name;
    }
}

bool number_from_text(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    bool is_number = end > text && !*end;
    *number = is_number ? *number : NAN;
    return is_number;
}

/* Finds the option that `word` names, and any value that is attached to it. */
static int find_option(const struct known *known, const char *word, const char **value,
                       struct error *error)
{
    if (word[1] != '-') {
        *value = word[2] ? word + 2 : nullptr;
        for (size_t i = 0; i < known->count; i++)
            if (known->types[i]->letter == word[1])
                return (int)i;
        fail(error, "unknown option %s; see --help, or put -- before it", word);
        return -1;
    }
    const char *end = strchrnul(word, '=');
    AUTO_FREE char *name = xasprintf("%.*s", (int)(end - word - 2), word + 2);
    *value = *end ? end + 1 : nullptr;
    int index = name_index(name, known->names, known->count);
    if (index < 0)
        fail_unknown(error, "option", name, known->names, known->count);
    return index;
}

/* After a program's name, an option that is not ours was probably meant for that. */
static bool fail_with_usage_of_dashes(const struct arguments *arguments, struct error *error)
{
    const struct subcommand *subcommand = arguments->subcommand;
    if (subcommand && arguments->count && strstr(subcommand->operands, "-- "))
        fail(error, "%s\n  If it is your program's, write:  hpsctl %s %s", error->message,
             subcommand->name, subcommand->operands);
    return false;
}

/* Leaves `*word` at the last word that it used. */
static bool take_option(const struct arguments *arguments, struct known *known, char ***word,
                        struct error *error)
{
    const char *value;
    int index = find_option(known, **word, &value, error);
    if (index < 0)
        return fail_with_usage_of_dashes(arguments, error);
    const struct option_type *type = known->types[index];
    if (!type->value && value)
        return fail(error, "--%s takes no value", type->name);
    if (type->value && !value && !(value = *++*word))
        return fail(error, "--%s needs a value: --%s %s", type->name, type->name, type->value);
    known->values[index] = value ? value : "";
    return true;
}

static bool take_words(struct arguments *arguments, struct known *known, char **word,
                       struct error *error)
{
    for (; *word; word++) {
        bool is_option = !arguments->options_ended && (*word)[0] == '-' && (*word)[1] &&
                         !number_from_text(*word, &(double){0});
        if (is_option && strcmp(*word, "--") == 0) {
            arguments->options_ended = true;
        } else if (is_option) {
            if (!take_option(arguments, known, &word, error))
                return false;
        } else if (arguments->subcommand) {
            arguments->operands[arguments->count++] = *word;
        } else if (strcmp(*word, "help") == 0) {
            known->values[HELP] = "";
        } else if ((arguments->subcommand = subcommand_find(*word, error))) {
            learn(known, arguments->subcommand->options, MOST_OPTIONS);
        } else {
            return false;
        }
    }
    return true;
}

bool arguments_parse(struct arguments *arguments, char **words, struct error *error)
{
    size_t count = 0;
    while (words[count])
        count++;
    *arguments = (struct arguments){.operands = NEW(const char *, count + 1)};
    struct known known = {};
    learn(&known, common_options, COMMON_OPTIONS);
    if (!take_words(arguments, &known, words, error))
        return false;
    arguments->folder = known.values[DIR];
    arguments->json = known.values[JSON];
    arguments->help = known.values[HELP];
    arguments->version = known.values[VERSION];
    memcpy(arguments->values, known.values + COMMON_OPTIONS, sizeof arguments->values);

    const struct subcommand *subcommand = arguments->subcommand;
    if (arguments->help || arguments->version)
        return true;
    if (!subcommand)
        return fail(error, "name a command; hpsctl --help lists them");
    return (arguments->count >= subcommand->least && arguments->count <= subcommand->most) ||
           fail(error, "usage: hpsctl %s [OPTIONS] %s\n  For example:  %.*s", subcommand->name,
                subcommand->operands, (int)strcspn(subcommand->examples, "\n"),
                subcommand->examples);
}

void arguments_clear(struct arguments *arguments)
{
    free(arguments->operands);
}

const char *arguments_option(const struct arguments *arguments, const char *name)
{
    const struct option_type *types = arguments->subcommand->options;
    for (size_t i = 0; i < MOST_OPTIONS && types[i].name; i++)
        if (strcmp(types[i].name, name) == 0)
            return arguments->values[i];
    abort();
}

bool arguments_integer(const struct arguments *arguments, const char *name, int64_t least,
                       int64_t most, int64_t *value, struct error *error)
{
    const char *text = arguments_option(arguments, name);
    double number;
    if (!text)
        return true;
    if (!number_from_text(text, &number) || number != floor(number) || number < (double)least ||
        number > (double)most)
        return fail(error,
                    "--%s: expected a whole number from %" PRId64 " to %" PRId64 ", got \"%s\"",
                    name, least, most, text);
    *value = (int64_t)number;
    return true;
}

bool arguments_seconds(const struct arguments *arguments, const char *name, double *value,
                       struct error *error)
{
    static const char *const units[] = {"", "s", "m", "h", "d"};
    static const double lengths[] = {1, 1, 60, 3600, 86400};
    const char *text = arguments_option(arguments, name);
    if (!text)
        return true;
    char *rest;
    double number = strtod(text, &rest);
    int unit = name_index(rest, units, COUNT(units));
    if (rest == text || unit < 0 || !(number >= 0 && isfinite(number * lengths[unit])))
        return fail(error, "--%s: expected a time such as 90, 10m or 2h, got \"%s\"", name, text);
    *value = number * lengths[unit];
    return true;
}

const char *input_path(const char *operand)
{
    return strcmp(operand, "-") ? operand : "/dev/stdin";
}
