/* The project file, fxport.yaml: what `check` asks of which paths. */
#ifndef CLI_PROJECT_H
#define CLI_PROJECT_H

#include "settings.h"

typedef struct path_rule {
    char *pattern;
    strings places;   /* where the pattern leads before any "**", with links resolved; sorted */
    const char *rest; /* of the pattern, from there */
    size_t line;
    settings layer;
    bool matched;
} path_rule;

/* Zeroed, it is a project with no file, which asks nothing. */
typedef struct project {
    char *path;
    char *folder;      /* as seen from the working directory */
    char *real_folder; /* absolute */
    strings inputs, excluded;
    settings common;
    path_rule *rules;
    size_t rule_count;
} project;

/* The nearest fxport.yaml, from the working directory up to the repository's root; NULL if there is none. */
char *find_project_file(void);
/* Says what is wrong, and returns false. The caller frees the project either way. */
bool read_project(project *read, const char *path);
void free_project(project *freed);

/* Finds the rule's places, so that it covers a file by whatever name that is given. */
void locate_rule(const project *within, path_rule *rule);
bool is_excluded(const project *within, const char *path);
bool gives_spec(const project *within, const char *path);
/* Lays the common settings, then those of each rule that matches, over `result`. */
void apply_project(project *within, const char *path, settings *result);

#endif
