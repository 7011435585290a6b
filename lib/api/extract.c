/* Narrowing a program to a part of it. */
#include "transform/extract/extract.h"

#include "api/entry.h"
#include "archive/part.h"

static void extract(fxp_program *program, const fxp_part *wanted) {
    fxp_handle *handle = fxp_handle_of(program);
    fxp_program *part = fxp_extract_part(program, wanted);
    fxp_give_part_its_archive(part, program);
    *program = *part;
    handle->listed = false;
    handle->dims.count = handle->guards.count = 0;
    handle->is_part = true;
}

fxp_status fxp_program_extract(fxp_program *program, const fxp_part *part) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, extract(program, part));
}
