/* Diagnostics as people read them. */
#ifndef CLI_RENDER_H
#define CLI_RENDER_H

#include "support.h"

/* A diagnostic, with the severity and the path that it is shown with. */
typedef struct finding {
    const fxp_diagnostic *diagnostic;
    fxp_severity severity;
    const char *path;
} finding;

finding finding_of(const fxp_diagnostic *diagnostic, const char *input_path);
const char *severity_name(fxp_severity severity);
/* "<stdin>" for "-" */
const char *shown_path(const char *path);
void render_finding(FILE *stream, const finding *found, bool color);

#endif
