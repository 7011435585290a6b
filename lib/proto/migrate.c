/* What a record of an earlier format does not say, worked out from what it does. */
#include "graph/note_keys.h"
#include "proto/record.h"
#include "weights/weights.h"

/* 1.0 does not say what its input left out, but shows what that was: print(ep) leaves strides unknown, and
 * PyTorch's archives name their release. */
static void infer_omissions(fxp_program *program) {
    const int origin = fxp_origin_minor(program);
    const bool saved_without_guards = origin &&
                                      fxp_minor_has(origin, FXP_HAS_AUTO_DIMS & ~FXP_HAS_GUARDS_CODE) &&
                                      !fxp_find_note(&program->notes, FXP_NOTE_GUARDS_CODE);
    const bool runs = program->archive->torch_record && fxp_has_all_values(program);
    if ((program->strides_unknown || saved_without_guards) && fxp_has_dynamic_input(program))
        program->guards_left_out_by =
            saved_without_guards || runs ? FXP_LEFT_OUT_BY_SAVE : FXP_LEFT_OUT_BY_PRINT;
    program->constants_unknown = program->strides_unknown && !runs && fxp_unknown_constant(program);
}

void fxp_migrate_record(fxp_program *program) {
    if (program->archive->format_minor == 0) infer_omissions(program);
}
