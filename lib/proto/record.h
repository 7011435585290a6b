/* The protobuf records, as schema/fxport.proto lays them out. */
#ifndef FXP_PROTO_RECORD_H
#define FXP_PROTO_RECORD_H

#include "container/container.h"
#include "weights/weights.h"

#define FXP_FORMAT_MAJOR 1
#define FXP_FORMAT_MINOR 1

/* Writes a verified program. Nothing of its weights or of the archive that it came from has any effect. */
void fxp_write_record(fxp_program *program, fxp_zip_writer *zip, const char *entry);
/* Builds the program from archive->proto_record, trusting nothing in it, and sets the format version. */
void fxp_read_record(fxp_program *program, fxp_archive *archive);

/* The weights of FXP_LAYOUT_FXPORT: their storages and their list. */
void fxp_write_weight_list(fxp_context *ctx, const fxp_weight_plan *plan, fxp_zip_writer *writer,
                           const char *entry);
void fxp_read_weight_list(fxp_context *ctx, fxp_archive *archive);

struct ProtobufCMessage;
/* Adds what protobuf-c did not know in the entry's message, at any depth, to the archive's unknown fields. */
void fxp_note_unknown_fields(fxp_archive *archive, const fxp_zip_entry *entry,
                             const struct ProtobufCMessage *message);
/* Completes a program that an earlier format held, once its weights are bound. */
void fxp_migrate_record(fxp_program *program);

#endif
