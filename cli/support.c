#include "support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "escape.h"

enum { LONGEST_SUGGESTED = 32 };

void *or_exit(void *memory) {
    if (memory) return memory;
    fputs("fxport: out of memory\n", stderr);
    fflush(stderr);
    _Exit(EXIT_TROUBLE);
}

FILE *open_text(text_stream *opened) {
    *opened = (text_stream){0};
    opened->stream = or_exit(open_memstream(&opened->text, &opened->length));
    return opened->stream;
}

char *close_text(text_stream *closed) {
    bool whole = !ferror(closed->stream);
    return or_exit(fclose(closed->stream) == 0 && whole ? closed->text : NULL);
}

char *format_list(const char *format, va_list values) {
    text_stream text;
    vfprintf(open_text(&text), format, values);
    return close_text(&text);
}

char *format_text(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = format_list(format, values);
    va_end(values);
    return text;
}

void complain(FILE *stream, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *message = format_list(format, values);
    va_end(values);
    fputs("fxport: ", stream);
    put_visible(stream, message);
    fputc('\n', stream);
    free(message);
}

void add_string(strings *list, const char *text) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        list->items = (char **)or_exit(realloc((void *)list->items, list->capacity * sizeof(char *)));
    }
    list->items[list->count++] = or_exit(strdup(text));
}

void add_strings(strings *list, const strings *more) {
    for (size_t i = 0; i < more->count; i++)
        if (!has_string(list, more->items[i])) add_string(list, more->items[i]);
}

bool has_string(const strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0) return true;
    return false;
}

void free_strings(strings *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free((void *)list->items);
    *list = (strings){0};
}

bool has_suffix(const char *text, const char *suffix) {
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

const char *without_leading_dot(const char *path) {
    while (path[0] == '.' && path[1] == '/') path += 1 + strspn(path + 1, "/");
    return path;
}

char *join_path(const char *folder, const char *name) {
    if (*name == '/' || !*folder || strcmp(folder, ".") == 0) return format_text("%s", name);
    return format_text("%s%s%s", folder, has_suffix(folder, "/") ? "" : "/", name);
}

bool parse_integer(const char *text, int64_t *value) {
    const char *digits = text + (*text == '-');
    if (!*digits || digits[strspn(digits, "0123456789")]) return false;
    errno = 0;
    *value = strtoll(text, NULL, 10);
    return errno == 0;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* Insertions, deletions, changes and swaps of neighbours cost one each. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) cost[i][0] = i;
    for (size_t j = 0; j <= b_length; j++) cost[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        for (size_t j = 1; j <= b_length; j++) {
            cost[i][j] = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = smaller(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void consider(suggestion *nearest, const char *candidate) {
    size_t wanted_length = strlen(nearest->wanted), length = strlen(candidate);
    if (wanted_length > LONGEST_SUGGESTED || length > LONGEST_SUGGESTED) return;
    size_t distance = edit_distance(nearest->wanted, wanted_length, candidate, length);
    bool abbreviates = wanted_length >= 3 && strncmp(nearest->wanted, candidate, wanted_length) == 0;
    if (!abbreviates && distance > (wanted_length + 2) / 3) return;
    if (!nearest->best || distance < nearest->distance)
        *nearest = (suggestion){nearest->wanted, candidate, distance};
}
