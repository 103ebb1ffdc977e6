#include "client/draft.h"

#include "client/arguments.h"
#include "client/format.h"
#include "client/glob.h"
#include "client/terminal.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

static const char network_space[] =
    "{\"layers\": {\"type\": \"int\", \"low\": 1, \"high\": 3, \"default\": 2},"
    " \"units\": {\"type\": \"int\", \"low\": 16, \"high\": 512, \"log\": true, \"default\": 128},"
    " \"activation\": [\"relu\", \"tanh\"],"
    " \"learning_rate\": {\"type\": \"float\", \"low\": 1e-4, \"high\": 0.03, \"log\": true,"
    "                     \"default\": 0.002},"
    " \"batch_size\": [32, 64, 128, 256],"
    " \"l2\": {\"type\": \"float\", \"low\": 1e-7, \"high\": 0.01, \"log\": true},"
    " \"dropout\": {\"type\": \"float\", \"low\": 0, \"high\": 0.5, \"step\": 0.1,"
    "               \"default\": 0.1}}";

enum { DRAFT_EPOCHS = 20, DRAFT_TRIALS = 50 };

/* How many times smaller and larger than today's value a range reaches. */
constexpr double real_reach = 30;
constexpr double whole_reach = 4;

/* A share is a scale if it is 1 or more, as a gamma may be. A fraction may be 1. */
enum role {
    ROLE_SCALE,
    ROLE_SHARE,
    ROLE_FRACTION,
    ROLE_FIXED,
    ROLE_LENGTH,
    ROLE_SEED,
    ROLE_FOLDER
};

/* What an option is for, going by its name. The first match counts. */
static const struct {
    const char *pattern;
    enum role role;
} roles[] = {
    {"?(*[-_.])@(seed|random?state)", ROLE_SEED},
    {"?(*[-_.])@(out|output|save|checkpoint|ckpt|log|run|work|default?root)?(s)?([-_])@(dir|"
     "folder)",
     ROLE_FOLDER},
    {"?(*[-_.])@(out|output|save)?([-_]@(path|file|to))", ROLE_FOLDER},
    {"*warmup*", ROLE_SCALE},
    {"?(*[-_.])epochs", ROLE_LENGTH},
    {"?(n|num|max)?([-_])epoch?(s)", ROLE_LENGTH},
    {"@(j|args|trial|?(*[-_.])@(id|year|version)|log?level|in?(put)[-_]@(dim|channels))",
     ROLE_FIXED},
    {"?(*[-_.])@(worker|thread|job|gpu|device|port|rank|node|nproc|interval|every|freq|verbose|"
     "fold|cv|class|classe|step|iter|iteration|timeout|patience|test|val|eval)?(s)?([-_.]*)",
     ROLE_FIXED},
    {"@(*@(subsample|colsample|fraction)*|?(*[-_.])top?p)", ROLE_FRACTION},
    {"*@(dropout|momentum|smoothing|ratio|prob|beta|gamma)*", ROLE_SHARE},
};

static enum role role_of(const char *name)
{
    for (size_t i = 0; i < COUNT(roles); i++)
        if (matches_any_case(roles[i].pattern, name))
            return roles[i].role;
    return ROLE_SCALE;
}

static json_t *log_range(double guess)
{
    return json_pack("{sssfsfsbsf}", "type", "float", "low", round_to_digits(guess / real_reach, 1),
                     "high", round_to_digits(guess * real_reach, 1), "log", true, "default", guess);
}

/* A parameter around the value, or nullptr if no sensible range follows from it. */
static json_t *range_around(const char *value, enum role role)
{
    double guess;
    if (!number_from_text(value, &guess) || !(guess >= 0 && guess < 1e9))
        return nullptr;
    if (role == ROLE_FRACTION && guess > 0.5 && guess <= 1)
        return json_pack("{sssfsfsf}", "type", "float", "low", 0.5, "high", 1.0, "default", guess);
    if ((role == ROLE_SHARE || role == ROLE_FRACTION) && guess < 1)
        return json_pack("{sssfsfsf}", "type", "float", "low", guess <= 0.5 ? 0 : 0.5, "high",
                         guess <= 0.5 ? 0.6 : round_to_digits(1 - (1 - guess) / 10, 6), "default",
                         guess);
    if (!guess)
        return nullptr;
    if (value[strspn(value, "0123456789")])
        return log_range(guess);
    return json_pack("{sssIsIsbsI}", "type", "int", "low", (json_int_t)ceil(guess / whole_reach),
                     "high", (json_int_t)(guess * whole_reach), "log", true, "default",
                     (json_int_t)guess);
}

/* What takes the place of an option's value, or nullptr to keep it. */
static char *replace_value(json_t *draft, const char *name, const char *value)
{
    enum role role = role_of(name);
    json_t *parameters = json_object_get(draft, "parameters");
    if (role == ROLE_SEED)
        return xstrdup("{seed}");
    if (role == ROLE_FOLDER) {
        if (matches_any_case("@(true|false|yes|no|0|1)", value))
            return nullptr;
        const char *file = basename(value);
        bool is_file = *file && strchr(file + 1, '.');
        return xasprintf("{trial_dir}%s%s", is_file ? "/" : "", is_file ? file : "");
    }
    if (role == ROLE_LENGTH && strtol(value, nullptr, 10) > 1)
        json_object_set_new(draft, "max_steps", json_integer(strtol(value, nullptr, 10)));
    if (role == ROLE_LENGTH || role == ROLE_FIXED || json_object_get(parameters, name) ||
        json_object_set_new(parameters, name, range_around(value, role)) < 0)
        return nullptr;
    return xasprintf("{%s}", name);
}

/* Adds "--name value", "--name=value" or "name=value", or else one word. Returns the words used. */
static size_t add_words(json_t *draft, const char *word, const char *next)
{
    static const char name_letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                       "0123456789_-.";
    json_t *command = json_object_get(draft, "command");
    const char *start = word + strspn(word, "-+"), *end = start + strspn(start, name_letters);
    bool is_joined = *end == '=', is_apart = !*end && *word == '-' && next && *next != '-';
    AUTO_FREE char *name = xasprintf("%.*s", (int)(end - start), start);
    AUTO_FREE char *replacement = *name && (is_joined || is_apart)
                                      ? replace_value(draft, name, is_joined ? end + 1 : next)
                                      : nullptr;
    if (replacement && is_joined) {
        json_array_append_new(command,
                              json_sprintf("%.*s=%s", (int)(end - word), word, replacement));
        return 1;
    }
    json_array_append_new(command, json_lossy(word));
    if (replacement)
        json_array_append_new(command, json_lossy(replacement));
    return replacement ? 2 : 1;
}

json_t *draft_for_command(const char *const *words, size_t count)
{
    json_t *draft = json_pack("{sns[]sns{}s{si}}", "name", "command", "objective", "parameters",
                              "budget", "trials", DRAFT_TRIALS);
    json_t *command = json_object_get(draft, "command");
    json_t *parameters = json_object_get(draft, "parameters");
    if (matches("+([[:alnum:]_])=*", words[0]))
        json_array_append_new(command, json_string("env"));
    else if (matches("*.py", words[0]))
        json_array_append_new(command, json_string("python3"));
    for (size_t i = 0; i < count;)
        i += add_words(draft, words[i], i + 1 < count ? words[i + 1] : nullptr);
    if (!json_object_size(parameters)) {
        say("Note: no option of the command has a number to tune, so \"lr\" is only an example.\n");
        json_object_set_new(parameters, "lr", log_range(0.003));
        json_array_append_new(command, json_string("{args}"));
    }
    return draft;
}

json_t *draft_for_data(const char *data, const char *target)
{
    return json_pack("{sns{soso*sssi}snsos{si}}", "name", "trainer", "data", json_lossy(data),
                     "target", target ? json_lossy(target) : nullptr, "optimizer", "adam", "epochs",
                     DRAFT_EPOCHS, "objective", "parameters", json_loads(network_space, 0, nullptr),
                     "budget", "trials", DRAFT_TRIALS);
}

json_t *draft_for_caller()
{
    return json_pack("{snsns{s{sssisi}s[ss]}}", "name", "objective", "parameters", "x", "type",
                     "float", "low", -5, "high", 5, "method", "this", "that");
}

/* JSON on one line, with a space after each comma and colon. */
static void add_spaced(struct text *text, const json_t *value)
{
    AUTO_FREE char *dense = json_text(value);
    bool in_string = false;
    for (const char *at = dense; *at; at++) {
        if (*at == '\\')
            text_add(text, at++, 1);
        else
            in_string ^= *at == '"';
        text_add(text, at, 1);
        text_add_string(text, !in_string && strchr(",:", *at) ? " " : "");
    }
}

static void add_members(struct text *text, json_t *object, int indent)
{
    const char *key, *separator = "{";
    json_t *value;
    json_object_foreach (object, key, value) {
        if (json_is_null(value))
            continue;
        text_printf(text, "%s\n%*s\"%s\": ", separator, indent + 2, "", key);
        if (!indent && strcmp(key, "parameters") == 0)
            add_members(text, value, indent + 2);
        else
            add_spaced(text, value);
        separator = ",";
    }
    text_printf(text, "\n%*s}", indent, "");
}

char *draft_text(json_t *draft)
{
    struct text text = {};
    add_members(&text, draft, 0);
    text_add_string(&text, "\n");
    return text_take(&text);
}
