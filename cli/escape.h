/* Writes text that came from a file so that it stays text, whatever it holds. */
#ifndef CLI_ESCAPE_H
#define CLI_ESCAPE_H

#include <stdint.h>
#include <stdio.h>

#define BAD_UTF8 UINT32_MAX

/* Moves past one character. A byte that starts none gives BAD_UTF8. */
uint32_t next_character(const char **at);

/* For a terminal: control characters and bad bytes become escapes such as \x1b, and a tab a space.
 * Writes the characters that start before `end`, and returns about how many cells they fill. */
size_t put_visible_span(FILE *stream, const char *text, const char *end);
void put_visible(FILE *stream, const char *text);
/* In double quotes; NULL is written as null. */
void put_json(FILE *stream, const char *text);
/* As one word for a POSIX shell, which the caller frees. */
char *shell_word(const char *text);

#endif
