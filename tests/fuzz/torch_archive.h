/* Puts fuzzed bytes into an archive of PyTorch's, past the ZIP's checksums, and takes that through fxport. */
#ifndef FXP_TESTS_FUZZ_TORCH_ARCHIVE_H
#define FXP_TESTS_FUZZ_TORCH_ARCHIVE_H

#include "archive_round_trip.h"
#include "base/text.h"
#include "encoding/zip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct torch_parts {
    fxp_context *ctx;
    fxp_buffer record;
    fxp_buffer state_dict; /* the pickle; storages "0" and "1" stand beside it */
} torch_parts;

static bool append(void *buffer, const void *bytes, size_t size) {
    fxp_put_bytes(buffer, bytes, size);
    return true;
}

/* A program of a parameter w and an input x, of type f32[s0] with s0 >= 2, and perhaps a guard. */
static inline void put_small_record(fxp_buffer *out, const char *guard) {
    static const char tensor[] =
        "\"dtype\": 7, \"requires_grad\": false, \"device\": {\"type\": \"cpu\"}, "
        "\"strides\": [{\"as_int\": 1}], \"storage_offset\": {\"as_int\": 0}, \"layout\": 7";
    fxp_putf(
        out,
        "{\"graph_module\": {\"graph\": {\"inputs\": [{\"as_tensor\": \"w\"}, {\"as_tensor\": \"x\"}], "
        "\"outputs\": [{\"as_tensor\": \"x\"}], \"nodes\": [], \"sym_int_values\": {}, \"sym_bool_values\": "
        "{}, "
        "\"tensor_values\": {\"w\": {%s, \"sizes\": [{\"as_int\": 2}]}, "
        "\"x\": {%s, \"sizes\": [{\"as_expr\": \"s0\"}]}}}, "
        "\"signature\": {\"input_specs\": [{\"parameter\": {\"arg\": \"w\", \"parameter_name\": \"w\"}}, "
        "{\"user_input\": {\"arg\": {\"as_tensor\": \"x\"}}}], \"output_specs\": [{\"user_output\": {}}]}, "
        "\"module_call_graph\": [{\"fqn\": \"\", \"signature\": {\"forward_arg_names\": [\"x\"], "
        "\"in_spec\": ",
        tensor, tensor);
    fxp_put_quoted(out, "[1, {\"type\": \"builtins.tuple\", \"children_spec\": "
                        "[{\"type\": \"builtins.tuple\", \"children_spec\": [{}]}]}]");
    fxp_put(out, ", \"out_spec\": \"[1, {}]\"}}]}, \"opset_version\": {}, \"schema_version\": 8, "
                 "\"range_constraints\": {\"s0\": {\"min_val\": 2, \"max_val\": null}}, \"guards_code\": [");
    if (guard) fxp_put_quoted(out, guard);
    fxp_put(out, "]}");
}

static fxp_buffer zip_parts(const torch_parts *parts) {
    static const char values[64] = {0};
    fxp_buffer zip = {.ctx = parts->ctx};
    fxp_sink sink = {append, &zip};
    fxp_zip_writer *writer = fxp_new_zip_writer(parts->ctx, &sink, "");
    fxp_add_entry(writer, "serialized_exported_program.json", fxp_buffer_text(&parts->record),
                  parts->record.length);
    fxp_add_entry(writer, "serialized_constants.pt", "", 0);
    fxp_add_entry(writer, "serialized_example_inputs.pt", "", 0);
    if (parts->state_dict.length) {
        fxp_zip_writer *saved = fxp_new_nested_zip_writer(writer, "serialized_state_dict.pt", "archive/");
        fxp_add_entry(saved, "data.pkl", parts->state_dict.bytes, parts->state_dict.length);
        fxp_add_entry(saved, "data/0", values, sizeof values);
        fxp_add_entry(saved, "data/1", values, sizeof values);
        fxp_finish_zip(saved);
    } else {
        fxp_add_entry(writer, "serialized_state_dict.pt", "", 0);
    }
    fxp_finish_zip(writer);
    return zip;
}

static torch_parts new_parts(void) {
    fxp_context *ctx = fxp_context_new(NULL);
    return (torch_parts){ctx, {.ctx = ctx}, {.ctx = ctx}};
}

static int try_parts(const torch_parts *parts) {
    fxp_buffer archive = zip_parts(parts);
    export_and_round_trip(&(fxp_file){"fuzz.pt2", archive.bytes, archive.length}, NULL);
    fxp_context_free(parts->ctx);
    return 0;
}

#endif
