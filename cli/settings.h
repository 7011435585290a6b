/* What `check` asks of an input. Flags and the project file each give a layer of these. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "support.h"

typedef enum choice { UNSET, OFF, ON } choice;

typedef struct settings {
    strings targets, dynamic, allow, deny, ops;
    char *spec;
    choice strict, loads, assume_complete;
} settings;

/* The layer's targets, spec and choices replace those below it, and its lists add to them. Where the two
 * disagree on a code, the layer wins. */
void overlay_settings(settings *below, const settings *layer);
void free_settings(settings *freed);

/* NULL if the text is NAME:AXIS; else why not, which the caller frees. */
char *dynamic_problem(const char *text);
/* The name in a valid NAME:AXIS, which the caller frees. */
char *split_dynamic(const char *text, int64_t *axis);
/* A code that is both allowed and denied, or NULL. */
const char *contradicted_code(const settings *layer);

#endif
