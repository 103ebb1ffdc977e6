#include "trainer/check.h"

#include "core/memory.h"
#include "trainer/metrics.h"
#include "trainer/training.h"

#include <jansson.h>
#include <string.h>

/* The data sets met so far, each opened once. */
struct shelf {
    struct entry {
        char *key;
        struct dataset *data;
    } *entries;
    size_t count, capacity;
    FILE *accounts;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const struct dataset *data_for(struct shelf *shelf, const struct options *options,
                                      struct error *error)
{
    struct data_options o = plan_data_options(options);
    AUTO_FREE char *key = xasprintf("%s\n%s\n%s\n%s\n%s\n%d %d %d", or_empty(o.source),
                                    or_empty(o.target), or_empty(o.ignore), or_empty(o.validation),
                                    or_empty(o.test_source), o.task, o.sequences, o.test);
    for (size_t i = 0; i < shelf->count; i++)
        if (strcmp(shelf->entries[i].key, key) == 0)
            return shelf->entries[i].data;
    struct dataset *data = plan_open_data(options, error);
    if (data) {
        if (shelf->accounts) {
            fputs(data->account, shelf->accounts);
            fflush(shelf->accounts); /* so that an error stays the last line */
        }
        RESERVE(shelf->entries, shelf->capacity, shelf->count + 1);
        shelf->entries[shelf->count++] = (struct entry){xstrdup(key), data};
    }
    return data;
}

static bool check_arguments(struct shelf *shelf, const json_t *list, const char *const *metrics,
                            struct error *error)
{
    size_t count = json_array_size(list);
    AUTO_FREE const char **arguments = NEW(const char *, count);
    bool is_list = json_is_array(list);
    for (size_t i = 0; i < count; i++) {
        arguments[i] = json_string_value(json_array_get(list, i));
        is_list = is_list && arguments[i];
    }
    if (!is_list)
        return fail(error, "check: each line must be a JSON array of strings, such as "
                           "[\"--data=spirals\", \"--units=64\"]");
    struct options options;
    if (!options_parse(&options, arguments, count, error))
        return false;
    [[gnu::cleanup(training_close)]] struct training training;
    if (!training_open(&training, &options, error))
        return false;
    const struct dataset *data = data_for(shelf, &training.options, error);
    bool works = data && training_plan(&training, data, error);
    for (; works && *metrics; metrics++)
        works = metrics_require(*metrics, &training.options, data, error);
    return works;
}

bool check(FILE *input, const char *const *metrics, FILE *accounts, struct error *error)
{
    struct shelf shelf = {.accounts = accounts};
    AUTO_FREE char *line = nullptr;
    size_t capacity = 0;
    bool works = true;
    while (works && getline(&line, &capacity, input) > 0) {
        json_auto_t *list = json_loads(line, 0, nullptr);
        works = !line[strspn(line, " \t\r\n")] || check_arguments(&shelf, list, metrics, error);
    }
    for (size_t i = 0; i < shelf.count; i++) {
        free(shelf.entries[i].key);
        dataset_close(shelf.entries[i].data);
    }
    free(shelf.entries);
    return works;
}
