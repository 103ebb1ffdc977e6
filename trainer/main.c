/* hpstrain: trains a neural net, and prints one JSON line an epoch. */
#include "trainer/check.h"
#include "trainer/predict.h"
#include "trainer/training.h"

#include <stdlib.h>
#include <string.h>

static bool is(const char *argument, const char *word)
{
    return strcmp(argument, word) == 0;
}

static bool run(const char *const *arguments, size_t count, struct error *error)
{
    if (!count)
        return fail(error, "nothing to train on; try --data spirals, or --help");
    for (size_t i = 0; i < count; i++) {
        if (is(arguments[i], "--help") || is(arguments[i], "-h") || is(arguments[0], "help")) {
            options_print_help(stdout);
            return true;
        }
    }
    if (is(arguments[0], "--version"))
        return puts("hpstrain " HPS_VERSION) >= 0;
    if (is(arguments[0], "check")) {
        bool describes = count > 1 && is(arguments[1], "--describe");
        const char *const *metrics = arguments + 1 + describes;
        return *metrics && **metrics == '-'
                   ? fail(error, "check: its only option is --describe; it reads standard input")
                   : check(stdin, metrics, describes ? stdout : nullptr, error);
    }

    bool predicts = is(arguments[0], "predict");
    struct options options;
    if (!options_parse(&options, arguments + predicts, count - predicts, error))
        return false;
    if (!predicts && options.distribution.strategy)
        return distribution_launch(arguments, count, error);
    return predicts ? predict(&options, stdout, stderr, error)
                    : train(&options, stdout, stderr, error);
}

int main(int argc, char **argv)
{
    struct error error;
    if (run((const char *const *)argv + 1, (size_t)argc - 1, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "hpstrain: %s\n", error.message);
    return error_exit_status(&error);
}
