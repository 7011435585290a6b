/* What the ZIP reader and writer share. The numbers are those of PKWARE's APPNOTE. */
#ifndef FXP_ENCODING_ZIP_FORMAT_H
#define FXP_ENCODING_ZIP_FORMAT_H

#include "base/limits.h"
#include "base/text.h"
#include "encoding/zip.h"

enum {
    ZIP_LOCAL_MAGIC = 0x04034B50,
    ZIP_DESCRIPTOR_MAGIC = 0x08074B50,
    ZIP_CENTRAL_MAGIC = 0x02014B50,
    ZIP_END64_MAGIC = 0x06064B50,
    ZIP_LOCATOR_MAGIC = 0x07064B50,
    ZIP_END_MAGIC = 0x06054B50,

    ZIP_LOCAL_SIZE = 30,
    ZIP_CENTRAL_SIZE = 46,
    ZIP_END64_SIZE = 56,
    ZIP_LOCATOR_SIZE = 20,
    ZIP_END_SIZE = 22,

    ZIP_STORED = 0,
    ZIP_DEFLATED = 8,

    ZIP_ENCRYPTED = 1 << 0,
    ZIP_HAS_DESCRIPTOR = 1 << 3,
    ZIP_UTF8_NAME = 1 << 11,

    ZIP_EXTRA_64 = 1,
    ZIP_EXTRA_UNICODE_PATH = 0x7075
};

static inline uint64_t fxp_little_endian(const unsigned char *bytes, int width) {
    uint64_t value = 0;
    while (width--) value = value << 8 | bytes[width];
    return value;
}

static inline bool fxp_inflates_too_far(uint64_t stored_size, uint64_t size) {
    return size > FXP_MAX_FREELY_INFLATED_BYTES && size / FXP_MAX_INFLATION_RATIO > stored_size;
}

/* `folder` + `name`, interned, in lower case: PyTorch's reader finds entries without regard to case. */
const char *fxp_entry_key(fxp_context *ctx, const char *folder, const char *name);
/* A fatal `bad-archive` about an entry, or with a NULL entry about the whole ZIP. */
_Noreturn void fxp_zip_damaged(const fxp_zip *zip, const fxp_zip_entry *entry, const char *format, ...)
    FXP_PRINTF(3, 4);

/* Python reads the layout of 2.4 and 2.6, and tells its extra files apart by case. */
#define FXP_FLAT_RECORD "serialized_exported_program.json"
#define FXP_FLAT_EXTRA "extra_files/"
/* Interned, and equal for full names that cannot both be written. */
const char *fxp_written_key(fxp_context *ctx, const char *name);

#endif
