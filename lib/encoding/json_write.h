/* Writes JSON to a buffer, with the commas in their places. A key is NULL for an item of an array, and for
 * the outermost value. */
#ifndef FXP_ENCODING_JSON_WRITE_H
#define FXP_ENCODING_JSON_WRITE_H

#include "base/text.h"

/* Starts zeroed, but for `out`, which may be flushed at any point. */
typedef struct fxp_json_writer {
    fxp_buffer *out;
    bool compact;    /* no space after a comma or a colon */
    bool after_item; /* so the next needs a comma */
    const char *gap; /* white space for once, before the next item or closing bracket */
} fxp_json_writer;

/* The bracket is one of "{[" and of "}]". */
void fxp_json_open(fxp_json_writer *json, const char *key, char bracket);
void fxp_json_close(fxp_json_writer *json, char bracket);
/* Starts a value that the caller writes. */
fxp_buffer *fxp_json_put(fxp_json_writer *json, const char *key);
/* Nothing if the text is NULL. */
void fxp_json_put_text(fxp_json_writer *json, const char *key, const char *text);
void fxp_json_put_text_or_null(fxp_json_writer *json, const char *key, const char *text);
void fxp_json_put_int(fxp_json_writer *json, const char *key, int64_t value);
void fxp_json_put_count(fxp_json_writer *json, const char *key, uint64_t value);
void fxp_json_put_bool(fxp_json_writer *json, const char *key, bool value);
/* Closes the outermost object and ends its line; another may follow. */
void fxp_json_end_line(fxp_json_writer *json);

#endif
