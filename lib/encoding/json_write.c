#include "encoding/json_write.h"

fxp_buffer *fxp_json_put(fxp_json_writer *json, const char *key) {
    if (json->after_item) fxp_put(json->out, json->compact || json->gap ? "," : ", ");
    if (json->gap) fxp_put(json->out, json->gap);
    json->gap = NULL;
    json->after_item = true;
    if (key) {
        fxp_put_quoted(json->out, key);
        fxp_put(json->out, json->compact ? ":" : ": ");
    }
    return json->out;
}

void fxp_json_open(fxp_json_writer *json, const char *key, char bracket) {
    fxp_put_char(fxp_json_put(json, key), bracket);
    json->after_item = false;
}

void fxp_json_close(fxp_json_writer *json, char bracket) {
    json->after_item = false;
    fxp_put_char(fxp_json_put(json, NULL), bracket);
}

void fxp_json_put_text(fxp_json_writer *json, const char *key, const char *text) {
    if (text) fxp_put_quoted(fxp_json_put(json, key), text);
}

void fxp_json_put_text_or_null(fxp_json_writer *json, const char *key, const char *text) {
    (text ? fxp_put_quoted : fxp_put)(fxp_json_put(json, key), text ? text : "null");
}

void fxp_json_put_int(fxp_json_writer *json, const char *key, int64_t value) {
    fxp_put_int(fxp_json_put(json, key), value);
}

void fxp_json_put_count(fxp_json_writer *json, const char *key, uint64_t value) {
    fxp_putf(fxp_json_put(json, key), "%llu", (unsigned long long)value);
}

void fxp_json_put_bool(fxp_json_writer *json, const char *key, bool value) {
    fxp_put(fxp_json_put(json, key), value ? "true" : "false");
}

void fxp_json_end_line(fxp_json_writer *json) {
    fxp_json_close(json, '}');
    fxp_put_char(json->out, '\n');
    json->after_item = false;
}
