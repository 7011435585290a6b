#include "support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SUGGESTED = 32 };

void *or_exit(void *memory) {
    if (memory) return memory;
    fputs("fxport: out of memory\n", stderr);
    fflush(stderr);
    _Exit(EXIT_TROUBLE);
}

bool write_at_once(void *stream, const void *bytes, size_t size) {
    fwrite(bytes, 1, size, stream);
    fflush(stream);
    return true;
}

void complain_list(const char *format, va_list values) {
    char *message = NULL;
    size_t length = 0;
    FILE *stream = or_exit(open_memstream(&message, &length));
    vfprintf(stream, format, values);
    or_exit(fclose(stream) == 0 ? message : NULL);
    fputs("fxport: ", stderr);
    fxp_write_escaped(message, &(fxp_sink){write_at_once, stderr});
    fputc('\n', stderr);
    free(message);
}

void complain(const char *format, ...) {
    va_list values;
    va_start(values, format);
    complain_list(format, values);
    va_end(values);
}

void add_string(strings *list, const char *text) {
    list->items = (const char **)or_exit(realloc((void *)list->items, (list->count + 1) * sizeof(char *)));
    list->items[list->count++] = text;
}

bool has_string(const strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0) return true;
    return false;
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
