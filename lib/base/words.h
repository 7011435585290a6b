/* Text taken eight bytes at a time. */
#ifndef FXP_BASE_WORDS_H
#define FXP_BASE_WORDS_H

#include <stddef.h>
#include <stdint.h>

#define FXP_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The first byte is the lowest, on any machine; compilers make this one load. */
static inline uint64_t fxp_word_at(const void *bytes) {
    const unsigned char *at = bytes;
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
           (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
}

/* The index of the first byte that is not 0, in a word that has one. */
static inline size_t fxp_first_set_byte(uint64_t word) { return (size_t)__builtin_ctzll(word) / 8; }

#endif
