/* What `hpsd start`, `stop` and `status` do. Each prints what it has to say. */
#pragma once

#include "daemon/daemon.h"

/* Without a list of GPUs in the settings, it finds the machine's own. */
bool control_start(struct settings *settings, bool foreground, struct error *error);
bool control_stop(const char *folder, bool kill_trials, struct error *error);
bool control_status(const char *folder, struct error *error);

/* "0,1" as a list of names. nullptr if one is empty, odd or there twice. */
json_t *control_parse_gpus(const char *list);
