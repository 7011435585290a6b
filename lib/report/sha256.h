/* SHA-256, as FIPS 180-4 defines it. A crypto library would cost more to load than a small check takes. */
#ifndef FXP_REPORT_SHA256_H
#define FXP_REPORT_SHA256_H

#include "base/text.h"

typedef struct fxp_digest {
    unsigned char bytes[32];
} fxp_digest;

fxp_digest fxp_sha256(const void *bytes, size_t size);
bool fxp_same_digest(const fxp_digest *a, const fxp_digest *b);
/* Its first `bytes` bytes, in hexadecimal. */
void fxp_put_digest(fxp_buffer *out, const fxp_digest *digest, size_t bytes);

#endif
