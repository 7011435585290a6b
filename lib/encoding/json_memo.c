#include "encoding/json_memo.h"

#include <string.h>

/* Texts mostly begin alike, so their ends are compared first. */
enum { TAIL = 8 };

const void *fxp_json_recall(fxp_json_reader *json, fxp_json_memo *memo) {
    fxp_json_peek(json);
    size_t slots = FXP_COUNT(memo->texts), available = (size_t)(json->end - json->at);
    for (size_t i = 0; i < slots; i++) {
        size_t slot = (memo->latest + i) % slots, length = memo->texts[slot].length;
        const char *text = memo->texts[slot].bytes;
        if (!length || length > available ||
            memcmp(text + length - TAIL, json->at + length - TAIL, TAIL) != 0 ||
            memcmp(text, json->at, length) != 0)
            continue;
        json->at += length;
        memo->latest = slot;
        return memo->meanings[slot];
    }
    memo->start = json->passed + (uint64_t)(json->at - json->start);
    return NULL;
}

void fxp_json_remember(const fxp_json_reader *json, fxp_json_memo *memo, const void *meaning) {
    if (!meaning || memo->start < json->passed) return; /* its start has left the window */
    const char *text = json->start + (memo->start - json->passed);
    if (json->at - text < TAIL) return;
    size_t slot = memo->latest = memo->count++ % FXP_COUNT(memo->texts);
    memo->texts[slot].ctx = json->ctx;
    memo->texts[slot].length = 0;
    fxp_put_bytes(&memo->texts[slot], text, (size_t)(json->at - text));
    memo->meanings[slot] = meaning;
}
