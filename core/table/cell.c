/* A number is scanned by hand, because strtod knows neither decimal commas nor groups of
 * thousands and accepts hexadecimal. Short ones, which are most, are converted on the way. */
#include "core/table/cell.h"

#include "core/memory.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <utf8proc.h>

enum {
    LONGEST_NUMBER = 400, /* the largest double, written out with its groups */
    GROUP_DIGITS = 3,
    EXACT_DIGITS = 15, /* so many fit a double, as do these powers: one division rounds right */
};
static const double powers_of_ten[EXACT_DIGITS + 1] = {
    1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

static const char *const missing[] = {"",      "na",      "n/a",    "nan",   "-nan",
                                      "null",  "<na>",    "\\n",    "#n/a",  "#div/0!",
                                      "#num!", "#value!", "#name?", "#ref!", "#null!"};
static const char *const placeholders[] = {"none", "-", "--", "?", ".", "–", "—"};
static const char *const infinities[] = {"inf", "infinity"};
static const char *const minus_signs[] = {"-", "−"};
static const char *const currencies[] = {"$", "€", "£", "¥"};
static const char *const spaces[] = {" ", "\u00a0", "\u202f"};

#define IS_ONE_OF(text, list) is_one_of(text, list, COUNT(list))
#define SKIP_ONE_OF(text, list) skip_one_of(text, list, COUNT(list))

static bool is_one_of(const char *text, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(text, list[i]) == 0)
            return true;
    return false;
}

static bool skip_one_of(const char **text, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (**text == *list[i] && strncmp(*text, list[i], strlen(list[i])) == 0) {
            *text += strlen(list[i]);
            return true;
        }
    }
    return false;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

struct scan {
    const char *next;
    char plain[LONGEST_NUMBER + 1]; /* the number as strtod wants it */
    size_t length;
    uint64_t mantissa;
};

static void keep(struct scan *scan, char c)
{
    if (scan->length < LONGEST_NUMBER)
        scan->plain[scan->length++] = c;
}

static size_t scan_digits(struct scan *scan)
{
    const char *start = scan->next;
    for (; is_digit(*scan->next); scan->next++) {
        scan->mantissa = scan->mantissa * 10 + (uint64_t)(*scan->next - '0');
        keep(scan, *scan->next);
    }
    return (size_t)(scan->next - start);
}

static size_t scan_whole_part(struct scan *scan, char group)
{
    bool leading_zero = *scan->next == '0';
    size_t digits = scan_digits(scan);
    if (digits == 0 || digits > GROUP_DIGITS || leading_zero)
        return digits;
    while (*scan->next) {
        const char *after = scan->next;
        if (*after == group || *after == '\'')
            after++;
        else if (!SKIP_ONE_OF(&after, spaces))
            break;
        if (strspn(after, "0123456789") != GROUP_DIGITS)
            break;
        scan->next = after;
        digits += scan_digits(scan);
    }
    return digits;
}

static bool scan_exponent(struct scan *scan)
{
    const char *at = scan->next;
    if ((*at != 'e' && *at != 'E') || !is_digit(at[1 + (at[1] == '-' || at[1] == '+')]))
        return false;
    do
        keep(scan, *scan->next++);
    while (scan->next == at + 1 && !is_digit(*scan->next));
    return scan_digits(scan);
}

static bool scan_magnitude(struct scan *scan, char mark, double *number)
{
    size_t digits = scan_whole_part(scan, mark == '.' ? ',' : '.'), decimals = 0;
    if (*scan->next == mark) {
        scan->next++;
        keep(scan, '.');
        decimals = scan_digits(scan);
    }
    if (digits + decimals == 0)
        return false;
    if (scan_exponent(scan) || digits + decimals > EXACT_DIGITS) {
        scan->plain[scan->length] = '\0';
        *number = strtod(scan->plain, nullptr);
    } else {
        *number = (double)scan->mantissa / powers_of_ten[decimals];
    }
    return scan->length < LONGEST_NUMBER;
}

struct sign {
    bool negative, in_brackets;
};

/* Money owed is written -$3, $-3, ($3) or $(3). */
static struct sign scan_sign_and_currency(const char **cell)
{
    struct sign sign = {.negative = SKIP_ONE_OF(cell, minus_signs)};
    *cell += !sign.negative && **cell == '+';
    const char *next = *cell + (**cell == '(');
    if (!SKIP_ONE_OF(&next, currencies))
        return sign;
    SKIP_ONE_OF(&next, spaces);
    sign.in_brackets = **cell == '(' || *next == '(';
    next += *next == '(';
    sign.negative |= sign.in_brackets || SKIP_ONE_OF(&next, minus_signs);
    *cell = next;
    return sign;
}

static bool read_number(const char *cell, char mark, double *number)
{
    struct sign sign = is_digit(*cell) ? (struct sign){} : scan_sign_and_currency(&cell);
    if (*cell > '9' && IS_ONE_OF(cell, infinities)) {
        *number = sign.negative ? -INFINITY : INFINITY;
        return true;
    }
    struct scan scan; /* not cleared: that would take longer than the rest */
    scan.next = cell;
    scan.length = scan.mantissa = 0;
    if (!scan_magnitude(&scan, mark, number))
        return false;
    *number = sign.negative ? -*number : *number;
    if (sign.in_brackets)
        return strcmp(scan.next, ")") == 0;
    if (!*scan.next)
        return true;
    SKIP_ONE_OF(&scan.next, spaces);
    if (strcmp(scan.next, "%") != 0)
        return !*scan.next || IS_ONE_OF(scan.next, currencies);
    *number /= 100;
    return true;
}

enum cell_kind cell_read(const char *cell, char mark, double *number)
{
    if (read_number(cell, mark, number) || read_number(cell, mark == '.' ? ',' : '.', number))
        return CELL_NUMBER;
    *number = NAN;
    /* pandas's missing time counts only in its own case: Nat and NAT are names. */
    if (IS_ONE_OF(cell, missing) || strcmp(cell, "NaT") == 0)
        return CELL_MISSING;
    return IS_ONE_OF(cell, placeholders) ? CELL_PLACEHOLDER : CELL_WORD;
}

char cell_decimal_mark(const char *cell)
{
    if (!strpbrk(cell, ".,"))
        return 0;
    double number;
    bool point = read_number(cell, '.', &number), comma = read_number(cell, ',', &number);
    if (point != comma)
        return point ? '.' : ',';
    return point && strchr(cell, ',') ? '?' : 0;
}

bool cell_is_utf8(const char *cell)
{
    return utf8proc_decompose((const uint8_t *)cell, 0, nullptr, 0, UTF8PROC_NULLTERM) >= 0;
}
