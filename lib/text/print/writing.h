/* What the reports share when they write text and JSON. */
#ifndef FXP_TEXT_PRINT_WRITING_H
#define FXP_TEXT_PRINT_WRITING_H

#include "encoding/json_write.h"
#include "graph/program.h"

/* Text from a file, made safe for a terminal: as it is if that is harmless, else quoted with escapes. */
void fxp_put_harmless(fxp_buffer *out, const char *text);
/* The same, followed by spaces up to `width` bytes. */
void fxp_put_column(fxp_buffer *out, const char *text, size_t width);
/* The same without quotes: a tab becomes a space, and a control character or a bad byte an escape such as
 * \x1b. Line breaks are kept only `as_lines`. */
void fxp_put_visible(fxp_buffer *out, const char *at, const char *end, bool as_lines);
static inline void fxp_put_one_line(fxp_buffer *out, const char *text) {
    fxp_put_visible(out, text, text + strlen(text), false);
}
/* Does that to all of a report, so that no part of it can be missed. Each write must end with a character. */
const fxp_sink *fxp_visible_sink(fxp_context *ctx, const fxp_sink *sink);
/* "(%x, 1, dim=0)" */
void fxp_put_call_arguments(fxp_buffer *out, const fxp_node *node);
/* "at least 2", "from 1 to 4" */
const char *fxp_range_words(fxp_context *ctx, fxp_range range);

/* The members of a JSON object for a type: "dtype" and "shape", "sym", "items" or "kind". */
void fxp_put_json_type(fxp_json_writer *json, const fxp_type *type);
/* Flushes a buffer once it is large, so that a long report needs little memory. */
void fxp_flush_if_large(fxp_buffer *out, const fxp_sink *sink);

#endif
