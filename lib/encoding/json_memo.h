/* The strings or objects that were last read, as they were written, and what each meant. Half of a large
 * record is the same few stack traces and tensor descriptions over and over, and comparing is faster than
 * parsing. */
#ifndef FXP_ENCODING_JSON_MEMO_H
#define FXP_ENCODING_JSON_MEMO_H

#include "encoding/json_read.h"

/* Empty when zeroed. */
typedef struct fxp_json_memo {
    fxp_buffer texts[64];
    const void *meanings[64];
    size_t count;   /* of all that were remembered; the oldest give way */
    size_t latest;  /* the slot of the last match */
    uint64_t start; /* of the value that was last not found */
} fxp_json_memo;

/* If the next value is remembered, passes it and gives its meaning. Otherwise gives NULL: read the value, and
 * then remember it. */
const void *fxp_json_recall(fxp_json_reader *json, fxp_json_memo *memo);
void fxp_json_remember(const fxp_json_reader *json, fxp_json_memo *memo, const void *meaning);

#endif
