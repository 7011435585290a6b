/* What each diagnostic code means, with an example that gives it and a fix that removes it. */
#ifndef CLI_EXPLANATIONS_H
#define CLI_EXPLANATIONS_H

#include <stddef.h>

/* The example and the fix are shell scripts for an empty folder, and the tests run them. */
typedef struct explanation {
    const char *code, *summary, *meaning;
    const char *example;
    const char *advice, *fix;
} explanation;

/* NULL past the last one. */
const explanation *explanation_at(size_t index);

#endif
