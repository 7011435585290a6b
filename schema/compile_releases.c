/* compile_releases releases.yaml > release_table.h */
#include <ctype.h>
#include <stdio.h>

#include "generator.h"

static const char *upper(fxp_context *ctx, const fxp_yaml *name) {
    fxp_buffer out = {.ctx = ctx};
    for (const char *at = name->text; *at; at++) fxp_put_char(&out, (char)toupper((unsigned char)*at));
    return fxp_buffer_text(&out);
}

/* The digits after the point. */
static const char *minor_of(fxp_context *ctx, const fxp_yaml *version) {
    const char *point = strchr(scalar(ctx, version), '.');
    if (!point) fxp_fatal(ctx, FXP_BAD_SPEC, version->place, "a version is written MAJOR.MINOR");
    return point + 1;
}

static const fxp_yaml *section(fxp_context *ctx, const fxp_yaml *file, const char *key) {
    return expect(ctx, fxp_yaml_get(file, key), FXP_YAML_MAP);
}

static const char **print_releases(fxp_context *ctx, const fxp_yaml *releases) {
    const char **names = FXP_NEW_ARRAY(ctx, const char *, releases->count + 1);
    printf("#define FXP_RELEASE_COUNT %zu\n#define FXP_RELEASES(X)", releases->count);
    for (size_t i = 0; i < releases->count; i++) {
        const fxp_yaml *name = releases->items[i].key, *schema = releases->items[i].value;
        const char *minor = minor_of(ctx, schema);
        names[i] = name->text;
        printf(" X(\"%s\", %.*s, %s)", name->text, (int)(minor - 1 - schema->text), schema->text, minor);
    }
    printf("\n");
    return names;
}

static void generate(fxp_context *ctx, const fxp_yaml **files, size_t count) {
    const fxp_yaml *file = files[count - 1], *capabilities = section(ctx, file, "capabilities"),
                   *lists = section(ctx, file, "lists"), *kernels = section(ctx, file, "kernels");
    const char **names = print_releases(ctx, section(ctx, file, "releases"));
    for (size_t i = 0; i < capabilities->count; i++)
        printf("#define FXP_HAS_%s %#xU\n", upper(ctx, capabilities->items[i].key),
               release_set(ctx, capabilities->items[i].value, names));
    for (size_t i = 0; i < lists->count; i++) {
        const fxp_yaml *list = expect(ctx, lists->items[i].value, FXP_YAML_MAP);
        printf("#define FXP_LISTED_%s ((const fxp_release_list[]){", upper(ctx, lists->items[i].key));
        for (size_t k = 0; k < list->count; k++)
            printf("{%#xU, \"%s\"}, ", release_set(ctx, list->items[k].key, names),
                   scalar(ctx, list->items[k].value));
        printf("{0, NULL}})\n");
    }
    for (size_t i = 0; i < kernels->count; i++) {
        const fxp_yaml *sides = expect(ctx, kernels->items[i].value, FXP_YAML_LIST);
        if (sides->count != 2)
            fxp_fatal(ctx, FXP_BAD_SPEC, sides->place, "a change lies between two releases");
        printf("#define FXP_KERNEL_%s FXP_CHANGE(%s, %s)\n", upper(ctx, kernels->items[i].key),
               minor_of(ctx, sides->items[0].value), minor_of(ctx, sides->items[1].value));
    }
}

int main(int argc, char **argv) { return run_generator(argc, argv, generate); }
