#include "trainer/data/vocabulary.h"

#include "core/memory.h"

#include <ctype.h>
#include <math.h>
#include <search.h>
#include <string.h>
#include <utf8proc.h>

/* In a short code, as in Co and CO, the case may be all the difference. */
static bool is_caseless(const char *word)
{
    enum { SHORTEST_CASELESS = 3 };
    return strlen(word) >= SHORTEST_CASELESS || strcasecmp(word, "no") == 0 ||
           strcasecmp(word, "ok") == 0;
}

static char *key_of(const struct value *value)
{
    if (value->kind == CELL_NUMBER)
        return xasprintf("%.17g", value->number + 0.0); /* the sum makes -0 into 0 */
    const char *text = value->text;
    bool ascii = true;
    for (const char *at = text; *at; at++)
        ascii &= isascii(*at) != 0;
    uint8_t *normal = nullptr;
    if (!ascii)
        utf8proc_map((const uint8_t *)text, 0, &normal,
                     UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                         UTF8PROC_LUMP | (is_caseless(text) ? UTF8PROC_CASEFOLD : 0));
    char *key = normal ? (char *)normal : xstrdup(text);
    size_t length = strlen(key);
    if (length > 1 && key[length - 1] == '.')
        key[--length] = '\0';
    bool caseless = is_caseless(key);
    for (size_t i = 0; caseless && i < length; i++)
        key[i] = (char)tolower((unsigned char)key[i]);
    return key;
}

static int by_key(const void *first, const void *second)
{
    return strcmp(((const struct word *)first)->key, ((const struct word *)second)->key);
}

static struct word *look_up(const struct vocabulary *vocabulary, const char *key)
{
    struct word **found = tfind(&(struct word){.key = (char *)key}, &vocabulary->tree, by_key);
    return found ? *found : nullptr;
}

static struct word *insert(struct vocabulary *vocabulary, const char *key, const char *spelling,
                           double number)
{
    struct word *word = NEW(struct word, 1);
    *word = (struct word){xstrdup(key), xstrdup(spelling), number, .index = vocabulary->count};
    RESERVE(vocabulary->words, vocabulary->capacity, vocabulary->count + 1);
    vocabulary->words[vocabulary->count++] = word;
    tsearch(word, &vocabulary->tree, by_key);
    return word;
}

void vocabulary_add(struct vocabulary *vocabulary, const struct value *value)
{
    AUTO_FREE char *key = key_of(value);
    const char *spelling = value->text ? value->text : key;
    struct word *word = look_up(vocabulary, key);
    if (!word)
        word = insert(vocabulary, key, spelling, value->number);
    word->count++;
    if (strcmp(word->spelling, spelling) == 0) {
        word->lead++;
    } else if (word->lead) {
        word->lead--;
    } else {
        free(word->spelling);
        word->spelling = xstrdup(spelling);
        word->lead = 1;
    }
}

const struct word *vocabulary_find(const struct vocabulary *vocabulary, const struct value *value)
{
    AUTO_FREE char *key = key_of(value);
    return look_up(vocabulary, key);
}

bool vocabulary_restore(struct vocabulary *vocabulary, const char *key, const char *spelling)
{
    return !look_up(vocabulary, key) && insert(vocabulary, key, spelling, NAN);
}

/* Numbers first, by value. */
static int by_value(const void *first, const void *second)
{
    const struct word *a = *(struct word *const *)first, *b = *(struct word *const *)second;
    if (isnan(a->number) != isnan(b->number))
        return isnan(a->number) ? 1 : -1;
    return isnan(a->number) ? by_key(a, b) : (a->number > b->number) - (a->number < b->number);
}

static int by_falling_count(const void *first, const void *second)
{
    const struct word *a = *(struct word *const *)first, *b = *(struct word *const *)second;
    return a->count == b->count ? by_key(a, b) : a->count < b->count ? 1 : -1;
}

static void word_destroy(void *pointer)
{
    struct word *word = pointer;
    free(word->key);
    free(word->spelling);
    free(word);
}

void vocabulary_settle(struct vocabulary *vocabulary, size_t most)
{
    if (!vocabulary->count)
        return;
    qsort(vocabulary->words, vocabulary->count, sizeof *vocabulary->words, by_falling_count);
    while (vocabulary->count > most) {
        struct word *rarest = vocabulary->words[--vocabulary->count];
        tdelete(rarest, &vocabulary->tree, by_key);
        word_destroy(rarest);
    }
    qsort(vocabulary->words, vocabulary->count, sizeof *vocabulary->words, by_value);
    for (size_t i = 0; i < vocabulary->count; i++)
        vocabulary->words[i]->index = i;
}

void vocabulary_clear(struct vocabulary *vocabulary)
{
    tdestroy(vocabulary->tree, word_destroy);
    free(vocabulary->words);
    *vocabulary = (struct vocabulary){};
}
