/* The state folder: private to its owner, and used by one daemon at a time. */
#pragma once

#include "core/error.h"

#define DATABASE_FILE "hps.db"
#define LOG_FILE "hpsd.log"
#define TRIALS_FOLDER "trials"

/* Makes the folder if need be, and sees that nobody else can read or plant anything in it. */
bool folder_prepare(const char *folder, struct error *error);

/* A descriptor that holds the folder until the process ends, or -1. The error is an ERROR_CONFLICT
 * if a daemon on this machine has it. */
int folder_lock(const char *folder, struct error *error);
void folder_unlock(int lock);

/* Removes a folder and all that is in it, without following links. */
bool folder_remove(const char *folder, struct error *error);
