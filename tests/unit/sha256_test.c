#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "report/sha256.h"

#include <cmocka.h>

/* Runs of "a" on each side of the lengths where the padding takes another block. */
static void matches_known_digests(void **state) {
    (void)state;
    static const struct {
        size_t length;
        const char *digest;
    } cases[] = {
        {0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {55, "9f4390f8d30c2dd92ec9f095b65e2b9ae9b0a925a5258e241c9f1e910f734318"},
        {56, "b35439a4ac6f0948b6d6f9e3c6af0f5f590ce20f1bde7090ef7970686ec6738a"},
        {64, "ffe054fe7ae0cb6dc65c3af9b61d5209f439851db43d0ba5997337df154668eb"},
        {1000, "41edece42d63e8d9bf515a9ba6932e1c20cbc9f5a5d134645adb5db1b9737ea3"},
    };
    char text[1000], found[2 * sizeof(fxp_digest) + 1];
    memset(text, 'a', sizeof text);
    for (size_t i = 0; i < FXP_COUNT(cases); i++) {
        fxp_digest digest = fxp_sha256(text, cases[i].length);
        for (size_t k = 0; k < sizeof digest.bytes; k++)
            (void)snprintf(found + 2 * k, 3, "%02x", digest.bytes[k]);
        assert_string_equal(found, cases[i].digest);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(matches_known_digests)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
