#include "core/table/byte_order_mark.h"

#include "core/memory.h"

#include <iconv.h>
#include <string.h>

/* Excel's "Unicode text" and PowerShell's output. iconv takes the byte order from the mark. */
static bool from_utf16(char **text, size_t *size, struct error *error)
{
    size_t room = *size * 2;
    char *in = *text, *converted = xmalloc(room + 1), *out = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool sound = iconv(converter, &in, size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *out = '\0';
    free(*text);
    *text = converted;
    *size = (size_t)(out - converted);
    return sound || fail(error, "the UTF-16 text is damaged");
}

bool byte_order_mark_remove(char **text, size_t *size, struct error *error)
{
    static const char utf8[] = "\ufeff";
    if (strncmp(*text, "\xff\xfe", 2) == 0 || strncmp(*text, "\xfe\xff", 2) == 0)
        return from_utf16(text, size, error);
    if (strncmp(*text, utf8, strlen(utf8)) == 0) {
        *size -= strlen(utf8);
        memmove(*text, *text + strlen(utf8), *size + 1);
    }
    return true;
}
