/* What a compiler needs to trace a loaded archive again: example inputs, and a hint for each dim. */
#include "backend/parts.h"
#include "container/container.h"
#include "graph/dim_names.h"
#include "torch/write/example_inputs.h"

/* Why `export` would give the archive none, or NULL. */
static const char *why_no_examples(fxp_program *program) {
    const fxp_target target = fxp_parse_target(program->ctx, "torch");
    const fxp_lowered *lowered = fxp_lower(program, &target);
    return lowered ? fxp_choose_examples(fxp_new_record_writer(program, &target, lowered), false).why_none
                   : NULL;
}

static const fxp_dim *first_without_hint(fxp_program *program) {
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        if (!dim->has_example && fxp_site_of(program, dim->symbol)) return dim;
    }
    return NULL;
}

static bool loads_as_it_stands(const fxp_program *program) {
    return fxp_is_from_archive(program) && program->archive->torch_record;
}

void fxp_check_backend_examples(const fxp_backend_check *check) {
    fxp_context *ctx = check->ctx;
    fxp_program *program = check->program;
    const fxp_archive *archive = program->archive;
    const char *name = check->backend->name;
    const fxp_dim *unhinted =
        loads_as_it_stands(program) && !archive->proto_record ? first_without_hint(program) : NULL;
    if (unhinted)
        fxp_error(ctx, FXP_INCOMPLETE_INPUT, FXP_NOWHERE,
                  "%s needs a hint for each dim, and the archive has none for %s", name,
                  fxp_dim_name(program, unhinted->symbol))
            ->help = "`fxport export` writes an archive that has them";
    /* A live program keeps its examples to itself. */
    if (archive && (archive->example_inputs || archive->lent)) return;

    /* What the lowering has to say is said for the targets. */
    const char **obstacle = FXP_NEW(ctx, const char *);
    fxp_aside ignored;
    FXP_ASIDE(ctx, &ignored, *obstacle = why_no_examples(program));
    if (*obstacle)
        fxp_error(ctx, FXP_INCOMPLETE_INPUT, FXP_NOWHERE, "%s needs example inputs, and %s", name, *obstacle)
            ->help = "set ep.example_inputs = (args, kwargs) before you compile";
    else if (loads_as_it_stands(program))
        fxp_error(ctx, FXP_INCOMPLETE_INPUT, FXP_NOWHERE, "%s needs example inputs, and the archive has none",
                  name)
            ->help = "`fxport export` without --strip writes an archive that has some";
}
