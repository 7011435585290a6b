#include "settings.h"

#include <stdlib.h>
#include <string.h>

static void remove_strings(strings *list, const strings *unwanted) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (has_string(unwanted, list->items[i]))
            free(list->items[i]);
        else
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

void overlay_settings(settings *below, const settings *layer) {
    if (layer->targets.count) free_strings(&below->targets);
    remove_strings(&below->allow, &layer->deny);
    remove_strings(&below->deny, &layer->allow);
    add_strings(&below->targets, &layer->targets);
    add_strings(&below->dynamic, &layer->dynamic);
    add_strings(&below->allow, &layer->allow);
    add_strings(&below->deny, &layer->deny);
    add_strings(&below->ops, &layer->ops);
    if (layer->strict != UNSET) below->strict = layer->strict;
    if (layer->loads != UNSET) below->loads = layer->loads;
    if (layer->assume_complete != UNSET) below->assume_complete = layer->assume_complete;
    if (layer->spec) {
        free(below->spec);
        below->spec = format_text("%s", layer->spec);
    }
}

void free_settings(settings *freed) {
    strings *lists[] = {&freed->targets, &freed->dynamic, &freed->allow, &freed->deny, &freed->ops};
    for (size_t i = 0; i < COUNT_OF(lists); i++) free_strings(lists[i]);
    free(freed->spec);
    *freed = (settings){0};
}

char *dynamic_problem(const char *text) {
    const char *colon = strrchr(text, ':');
    int64_t axis;
    if (colon && colon != text && parse_integer(colon + 1, &axis)) return NULL;
    return format_text("a dynamic axis is written NAME:AXIS, such as x:0, not '%s'", text);
}

char *split_dynamic(const char *text, int64_t *axis) {
    const char *colon = strrchr(text, ':');
    parse_integer(colon + 1, axis);
    return format_text("%.*s", (int)(colon - text), text);
}

const char *contradicted_code(const settings *layer) {
    for (size_t i = 0; i < layer->allow.count; i++)
        if (has_string(&layer->deny, layer->allow.items[i])) return layer->allow.items[i];
    return NULL;
}
