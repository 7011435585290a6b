/* Turning the files and folders that `check` is given into a list of inputs. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "project.h"

typedef struct input {
    char *path;
    settings wanted;
} input;

typedef struct input_list {
    input *items;
    size_t count, capacity;
} input_list;

/* Adds a file, or the graphs anywhere in a folder by order of name, each with the project's settings and then
 * `flags`. Returns false, having said why, if a folder cannot be read or holds no graph. */
bool gather_inputs(input_list *list, const char *path, project *within, const settings *flags);
void free_inputs(input_list *list);

#endif
