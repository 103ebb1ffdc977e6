#include "trainer/data/origin.h"

#include "core/memory.h"
#include "core/suggest.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

static const char fashion_mnist[] = "/usr/share/datasets/fashion-mnist";
static const char *const known_sets[] = {"fashion-mnist", "spirals", "curves", "addition"};

bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool replace(char *name, const char *old, const char *new)
{
    char *at = strstr(name, old);
    for (size_t i = 0; at && new[i]; i++)
        at[i] = new[i];
    return at;
}

static char *find_gzipped_or_not(const char *path)
{
    size_t length = strlen(path);
    if (is_file(path))
        return xstrdup(path);
    char *other = length > 3 && strcmp(path + length - 3, ".gz") == 0
                      ? xasprintf("%.*s", (int)length - 3, path)
                      : xasprintf("%s.gz", path);
    if (is_file(other))
        return other;
    free(other);
    return nullptr;
}

/* train-labels-idx1-ubyte goes with train-images-idx3-ubyte, and y_train.npy with X_train.npy. */
static char *find_labels(const char *inputs)
{
    AUTO_FREE char *path = xstrdup(inputs);
    char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (replace(name, "images", "labels")) {
        replace(name, "idx3", "idx1");
        return find_gzipped_or_not(path);
    }
    if (!strstr(name, ".npy"))
        return nullptr;
    for (char *at = name; *at; at++) {
        bool alone =
            (at == name || !isalpha((unsigned char)at[-1])) && !isalpha((unsigned char)at[1]);
        if (tolower((unsigned char)*at) != 'x' || !alone)
            continue;
        *at = 'y';
        char *labels = find_gzipped_or_not(path);
        *at = 'Y';
        return labels ? labels : find_gzipped_or_not(path);
    }
    return nullptr;
}

static char *find_in_folder(const char *folder, const char *pattern)
{
    struct dirent **entries = nullptr;
    char *found = nullptr;
    int count = scandir(folder, &entries, nullptr, alphasort);
    for (int i = 0; i < count; i++) {
        AUTO_FREE char *path = xasprintf("%s/%s", folder, entries[i]->d_name);
        if (!found && !fnmatch(pattern, entries[i]->d_name, FNM_EXTMATCH | FNM_PERIOD) &&
            is_file(path))
            found = xstrdup(path);
        free(entries[i]);
    }
    free(entries);
    return found;
}

static bool fail_absent(const char *name, struct error *error)
{
    const char *cause = strerror(errno), *near = nearest_name(name, known_sets, COUNT(known_sets));
    if (strcmp(name, fashion_mnist) == 0)
        return fail(error, "fashion-mnist is not installed: install the package "
                           "dataset-fashion-mnist, or give a folder with its four IDX files");
    return near ? fail(error, "%s: %s; did you mean \"%s\"?", name, cause, near)
                : fail(error, "%s: %s", name, cause);
}

static bool find_inputs(struct origin *origin, const char *name, struct error *error)
{
    struct stat status;
    if (stat(name, &status) != 0)
        return fail_absent(name, error);
    if (S_ISDIR(status.st_mode)) {
        origin->inputs =
            find_in_folder(name, origin->test ? "*@(t10k|test)*images*" : "*train*images*");
        return origin->inputs ||
               fail(error, "%s: this folder has no file like %s-images-idx3-ubyte", name,
                    origin->test ? "t10k" : "train");
    }
    if (origin->test)
        return fail(error, "%s has no test part of its own; give one as --test=FILE", name);
    origin->inputs = xstrdup(name);
    return true;
}

bool origin_locate(struct origin *origin, const char *name, bool test, struct error *error)
{
    *origin = (struct origin){.generator = generator_find(name), .test = test};
    if (origin->generator) {
        origin->inputs = xstrdup(name);
        return true;
    }
    if (!find_inputs(origin, strcmp(name, "fashion-mnist") == 0 ? fashion_mnist : name, error))
        return false;
    origin->labels = find_labels(origin->inputs);
    return true;
}

void origin_clear(struct origin *origin)
{
    free(origin->inputs);
    free(origin->labels);
    *origin = (struct origin){};
}

static bool attach_labels(struct source *source, const char *path, struct error *error)
{
    source_destroy(source->labels);
    source->labels = source_read(path, nullptr, error);
    if (!source->labels)
        return false;
    if (source->labels->sparse)
        return fail(error, "%s: a LIBSVM file cannot be another file's labels", path);
    return source->labels->rows == source->rows ||
           fail(error, "%s has %zu rows, and %s has %zu labels for them", source->name,
                source->rows, path, source->labels->rows);
}

struct source *origin_read(const struct origin *origin, bool with_labels,
                           const struct table_precedent *precedent, struct error *error)
{
    if (origin->generator)
        return generator_run(origin->generator, origin->inputs, origin->test, error);
    struct source *source = source_read(origin->inputs, precedent, error);
    if (!source || !with_labels || !origin->labels || attach_labels(source, origin->labels, error))
        return source;
    source_destroy(source);
    return nullptr;
}
