/* What the reports share when they write text and JSON. */
#ifndef FXP_REPORT_WRITING_H
#define FXP_REPORT_WRITING_H

#include "graph/type.h"

/* Text from a file, made safe for a terminal: as it is if that is harmless, else quoted with escapes. */
void fxp_put_harmless(fxp_buffer *out, const char *text);
/* The same, followed by spaces up to `width` bytes. */
void fxp_put_column(fxp_buffer *out, const char *text, size_t width);
/* A JSON string, or null. */
void fxp_put_json_text(fxp_buffer *out, const char *text);
/* The members of a JSON object for a type: "dtype" and "shape", "sym", "items" or "kind". */
void fxp_put_json_type(fxp_buffer *out, const fxp_type *type);
/* Flushes a buffer once it is large, so that a long report needs little memory. */
void fxp_flush_if_large(fxp_buffer *out, const fxp_sink *sink);

#endif
