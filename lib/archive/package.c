/* The other programs of a package, which PyTorch's loader reads along with the one that was chosen. */
#include "archive/parts.h"

static void read_other(fxp_program *other, const fxp_program *chosen, const char *name) {
    fxp_read_archive(other, chosen->archive->zip, name);
    other->archive->judged_apart = true;
    fxp_look_for_unsafe(other);
}

static void read_aside(fxp_other_program *other, const fxp_program *chosen, const char *name) {
    FXP_ASIDE(chosen->ctx, &other->found, read_other(other->program, chosen, name));
}

const fxp_other_programs *fxp_read_other_programs(fxp_program *program) {
    fxp_archive *archive = program->archive;
    const fxp_program_names names = archive->package;
    for (size_t i = archive->others.count ? names.count : 0; i < names.count; i++) {
        if (strcmp(names.items[i], archive->model) == 0) continue;
        fxp_other_program *other = FXP_NEW(program->ctx, fxp_other_program);
        *other = (fxp_other_program){.name = names.items[i], .program = fxp_new_program_beside(program)};
        read_aside(other, program, names.items[i]);
        FXP_PUSH(program->ctx, archive->others, other);
        if (!other->found.cut_short) fxp_leave_to(archive, other->program->archive);
    }
    return &archive->others;
}

void fxp_audit_other_programs(fxp_program *program) {
    fxp_archive *archive = program->archive;
    const fxp_other_programs *others = fxp_read_other_programs(program);
    for (size_t i = 0; i < others->count; i++) {
        const fxp_other_program *other = others->items[i];
        const fxp_archive *theirs = other->program->archive;
        if (other->found.cut_short)
            fxp_note_unsafe(archive, fxp_name_entries(program->ctx, FXP_LAYOUT_RAW, other->name).record,
                            "is a program that cannot be read, and so cannot be shown to be harmless");
        for (size_t k = 0; theirs && k < theirs->unsafe.count; k++)
            fxp_note_unsafe(archive, theirs->unsafe.items[k].entry, "%s", theirs->unsafe.items[k].what);
    }
}
