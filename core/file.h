/* Whole files, and programs by name. */
#pragma once

#include "core/text.h"

/* Adds the file to `text`; a file of more than `limit` bytes is refused. */
bool file_read(const char *path, size_t limit, struct text *text, struct error *error);

/* Writes all of the bytes, or returns false with errno set. */
bool write_all(int descriptor, const char *bytes, size_t length);

/* Makes a private folder, given by its full path, and as many above it as are missing. */
bool folder_make(const char *folder, struct error *error);

/* Whether the file lies on NFS or its like, where other machines may reach it too. */
bool file_is_remote(const char *path);

/* The path of another of hps's programs: they all lie in one folder. The caller frees it. */
char *sibling_program(const char *name);
