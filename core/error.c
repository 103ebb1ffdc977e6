#include "core/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void describe(struct error *error, const char *cause, const char *format, va_list arguments)
{
    /* The arguments may point into the message that is being replaced. */
    char message[sizeof error->message];
    size_t length = (size_t)vsnprintf(message, sizeof message, format, arguments);
    if (cause && length < sizeof message)
        snprintf(message + length, sizeof message - length, ": %s", cause);
    memcpy(error->message, message, sizeof message);
}

#define DESCRIBE(error, cause, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        describe(error, cause, format, arguments);                                                 \
        va_end(arguments);                                                                         \
    } while (0)

bool fail(struct error *error, const char *format, ...)
{
    error->kind = ERROR_INVALID;
    DESCRIBE(error, nullptr, format);
    return false;
}

bool fail_as(struct error *error, enum error_kind kind, const char *format, ...)
{
    error->kind = kind;
    DESCRIBE(error, nullptr, format);
    return false;
}

bool fail_errno(struct error *error, const char *format, ...)
{
    error->kind = ERROR_FAILED;
    DESCRIBE(error, strerror(errno), format);
    return false;
}

bool fail_within(struct error *error, const char *format, ...)
{
    DESCRIBE(error, error->message, format);
    return false;
}

int error_exit_status(const struct error *error)
{
    return error->kind == ERROR_INVALID ? 2 : 1;
}
