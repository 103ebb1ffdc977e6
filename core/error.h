/* A function that can fail returns false or nullptr and describes the failure in its last argument.
 * The message names the thing and the fix. Only main prints or exits. */
#pragma once

#define PRINTF_LIKE(at) [[gnu::format(printf, (at), (at) + 1)]]

enum error_kind {
    ERROR_INVALID,   /* the input cannot work */
    ERROR_NOT_FOUND, /* no such study or trial */
    ERROR_CONFLICT,  /* the request does not fit the present state */
    ERROR_OVER,      /* the study has no more trials to give */
    ERROR_FAILED,    /* the input was fine, but the work could not be done */
};

struct error {
    enum error_kind kind;
    char message[1024];
};

/* Each returns false, so that a caller can `return fail(...)`. */
PRINTF_LIKE(2)
bool fail(struct error *error, const char *format, ...);
PRINTF_LIKE(3)
bool fail_as(struct error *error, enum error_kind kind, const char *format, ...);

/* An ERROR_FAILED that ends in the text of errno. */
PRINTF_LIKE(2)
bool fail_errno(struct error *error, const char *format, ...);

/* Puts a place, such as a file's name, before the message that is already there. */
PRINTF_LIKE(2)
bool fail_within(struct error *error, const char *format, ...);

/* 2 for wrong usage or invalid input, else 1. */
int error_exit_status(const struct error *error);
