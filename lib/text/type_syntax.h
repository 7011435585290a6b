/* Types as text, with everything that an input may say of them. */
#ifndef FXP_TEXT_TYPE_SYNTAX_H
#define FXP_TEXT_TYPE_SYNTAX_H

#include "text/scanner.h"

/* These report a fault and return NULL. */
const fxp_expr *fxp_scan_size(fxp_scanner *sc);
const fxp_type *fxp_scan_type(fxp_scanner *sc);

/* Whether a type starts here, and not one of Python's own, such as torch.Tensor. */
bool fxp_scan_sees_type(fxp_scanner *sc);
/* After a device such as "cuda:0" at `at`; `at` itself if there is none. */
const char *fxp_device_end(const char *at, const char *end);

/* Appends the symbols of `type` that `symbols` lacks, those of strides and offsets too. */
void fxp_collect_stated_symbols(fxp_context *ctx, const fxp_type *type, fxp_exprs *symbols);
/* As fxp_scan_type reads it. */
void fxp_put_full_type(fxp_buffer *out, const fxp_type *type);

#endif
