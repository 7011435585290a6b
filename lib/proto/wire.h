/* Between protobuf-c and the rest: messages in the arena, and the schema's enums as the graph's. */
#ifndef FXP_PROTO_WIRE_H
#define FXP_PROTO_WIRE_H

#include "fxport.pb-c.h"
#include "proto/record.h"

typedef enum fxp_wire_enum {
    FXP_WIRE_EXPR_KIND,
    FXP_WIRE_DTYPE,
    FXP_WIRE_TYPE_KIND,
    FXP_WIRE_RETURN_STYLE,
    FXP_WIRE_NODE_KIND,
    FXP_WIRE_ARG_KIND,
    FXP_WIRE_INPUT_KIND,
    FXP_WIRE_OUTPUT_KIND,
    FXP_WIRE_DIM_KIND,
    FXP_WIRE_GUARD_KIND,
    FXP_WIRE_OMISSION
} fxp_wire_enum;

int fxp_to_wire(fxp_wire_enum which, int value);
/* An unknown value is fatal: `unsupported-version` in an archive of a newer format, else `bad-archive`. */
int fxp_from_wire(const fxp_archive *archive, fxp_wire_enum which, int64_t wire);

/* An empty message of this type. */
void *fxp_new_message(fxp_context *ctx, const ProtobufCMessageDescriptor *type);
/* NULL if the entry is not such a message. */
void *fxp_read_message(fxp_zip_entry *entry, const ProtobufCMessageDescriptor *type);
void fxp_write_message(fxp_context *ctx, const ProtobufCMessage *message, fxp_zip_writer *writer,
                       const char *name);

#endif
