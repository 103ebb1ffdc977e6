#include "core/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_COMPARED = 64, MOST_LISTED = 20 };

static int folded(char letter)
{
    return letter == '-' ? '_' : tolower((unsigned char)letter);
}

/* Edits between two names. A swap of neighbours is one; case and dashes are free. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, LONGEST_COMPARED), columns = strnlen(b, LONGEST_COMPARED);
    unsigned char edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            int least = (int)MAX(i, j);
            if (i && j) {
                least = edits[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
                least = MIN(least, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = MIN(least, edits[i - 2][j - 2] + 1);
            edits[i][j] = (unsigned char)least;
        }
    }
    return edits[rows][columns];
}

int name_index(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return (int)i;
    return -1;
}

const char *nearest_name(const char *wrong, const char *const *names, size_t count)
{
    const char *nearest = nullptr;
    size_t too_far = MIN((strlen(wrong) + 1) / 3, 3) + 1;
    for (size_t i = 0; i < count; i++) {
        size_t edits = distance(wrong, names[i]);
        if (edits < too_far) {
            too_far = edits;
            nearest = names[i];
        }
    }
    return nearest;
}

bool fail_unknown(struct error *error, const char *what, const char *wrong,
                  const char *const *names, size_t count)
{
    const char *nearest = nearest_name(wrong, names, count);
    if (nearest)
        return fail(error, "unknown %s \"%.80s\"; did you mean \"%s\"?", what, wrong, nearest);
    fail(error, "unknown %s \"%.80s\"", what, wrong);
    for (size_t i = 0; i < MIN(count, MOST_LISTED); i++)
        fail(error, "%s%s%s", error->message, i ? ", " : "; use one of ", names[i]);
    return count > MOST_LISTED ? fail(error, "%s, ...", error->message) : false;
}
