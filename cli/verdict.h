/* Checking one input, and the formats that the outcome is reported in. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "render.h"
#include "settings.h"

typedef struct target_verdict {
    const char *name;
    bool ok;
    bool exportable;
    bool asked_to_load;   /* it must, or it was chosen and the input is an archive, so the next two are set */
    const char *obstacle; /* why the file as it stands does not load there; NULL if it does */
    char *remedy;         /* the export command that removes the obstacle, if any does */
} target_verdict;

typedef struct verdict {
    const char *path;
    fxp_program *program;
    exit_code code;
    const char *failure; /* with EXIT_TROUBLE */
    size_t nodes, errors, warnings;
    finding *findings;
    size_t finding_count;
    target_verdict *targets;
    size_t target_count;
    bool incomplete;     /* it is fine, and an export would ask for what the input left out */
    bool targets_chosen; /* and not the default */
} verdict;

/* The verdict borrows from `path` and `wanted`. */
verdict judge(const char *path, const settings *wanted);
void free_verdict(verdict *freed);

/* Where one input's report goes. */
typedef struct report_streams {
    FILE *out, *err;
    bool color, quiet;
} report_streams;

typedef struct tally {
    size_t inputs, failed, unchecked, warnings;
} tally;

typedef struct check_format {
    const char *name;
    void (*begin)(void); /* may be NULL, as may `end` */
    void (*report)(const verdict *judged, const report_streams *to);
    const char *separator; /* between the reports that are not empty */
    void (*end)(const tally *total, bool quiet);
} check_format;

extern const check_format text_format, json_format, github_format, sarif_format;

/* The message, then the model's line and the help, for formats with one field. The caller frees it. */
char *full_message(const finding *found);
/* The column counted in characters, as editors do; 0 if unknown. */
unsigned character_column(const finding *found);

#endif
