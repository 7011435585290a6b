/* SHA-256, from libmd. A full crypto library would cost more to load than a small check takes. */
#ifndef FXP_DIFF_SHA256_H
#define FXP_DIFF_SHA256_H

#include <sha2.h>

#include "base/text.h"

typedef struct fxp_digest {
    unsigned char bytes[SHA256_DIGEST_LENGTH];
} fxp_digest;

static inline fxp_digest fxp_sha256(const void *bytes, size_t size) {
    fxp_digest digest;
    SHA2_CTX state;
    SHA256Init(&state);
    SHA256Update(&state, bytes, size);
    SHA256Final(digest.bytes, &state);
    return digest;
}

static inline bool fxp_same_digest(const fxp_digest *a, const fxp_digest *b) {
    return !memcmp(a, b, sizeof *a);
}

/* Its first `bytes` bytes, in hexadecimal. */
static inline void fxp_put_digest(fxp_buffer *out, const fxp_digest *digest, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) fxp_putf(out, "%02x", digest->bytes[i]);
}

#endif
