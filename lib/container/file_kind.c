/* Tells what a file is from its content, so that a wrong kind of file is refused by name. */
#include <string.h>

#include "container/container.h"

enum { HEAD = 256, TEXT_PER_CONTROL = 16 };

typedef struct description {
    const char *what, *for_program, *for_weights;
} description;

#define EXPORT_IT "export the model with torch.export.export, and give fxport its .pt2 or print(ep)"
#define CONVERT_IT "save the weights with safetensors.torch.save_file, or give a .pt2 that holds them"

static const description files[] = {
    [FXP_FILE_TEXT] = {"text", EXPORT_IT, CONVERT_IT},
    [FXP_FILE_ZIP] = {"a ZIP file that holds no exported program", EXPORT_IT, CONVERT_IT},
    [FXP_FILE_SAFETENSORS] = {"a safetensors file, which holds weights and no graph",
                              "give it beside a graph: fxport export model.txt --weights FILE", NULL},
    [FXP_FILE_ONNX] = {"an ONNX model", EXPORT_IT, CONVERT_IT},
    [FXP_FILE_PICKLE] = {"a Python pickle, such as an old torch.save checkpoint", EXPORT_IT, CONVERT_IT},
    [FXP_FILE_GGUF] = {"a GGUF model", EXPORT_IT, CONVERT_IT},
    [FXP_FILE_EXECUTORCH] = {"a compiled ExecuTorch program", EXPORT_IT, CONVERT_IT},
    [FXP_FILE_COMPRESSED] = {"a gzip, xz or zstd file", "decompress it first", "decompress it first"},
    [FXP_FILE_BINARY] = {"binary data of no kind that fxport knows",
                         "if it should be a .pt2, its start is damaged: copy or export it again", CONVERT_IT},
};

/* A ZIP is the first of these for which it has an entry. */
static const struct {
    const char *part_of_name;
    description description;
} zips[] = {
    {"/data/aotinductor/",
     {"a compiled AOTInductor package, which holds native code and no graph",
      "give fxport the archive from torch.export.save that it was compiled from", CONVERT_IT}},
    {"/archive_format",
     {"what is left of a torch.export.save that failed: the archive was never finished, and holds no program",
      "mend what the save raised and save again, or use fxport.save(ep, path), which writes more kinds of "
      "program",
      CONVERT_IT}},
    {"/constants.pkl", {"a TorchScript archive from torch.jit.save", EXPORT_IT, CONVERT_IT}},
    {"/data.pkl",
     {"a torch.save checkpoint, which holds pickled objects and no graph", EXPORT_IT, CONVERT_IT}},
};

static bool has_at(const unsigned char *head, size_t offset, const char *magic) {
    return memcmp(head + offset, magic, strlen(magic)) == 0;
}

/* UTF-16 is text, so a NUL does not count. */
static bool has_many_controls(const unsigned char *head, size_t size) {
    if (has_at(head, 0, "\xFF\xFE") || has_at(head, 0, "\xFE\xFF")) return false;
    size_t controls = 0;
    for (size_t i = 0; i < size; i++) controls += head[i] < ' ' && !strchr("\t\n\v\f\r\033", head[i]);
    return controls > 1 && controls * TEXT_PER_CONTROL >= size;
}

/* A ModelProto starts with its small ir_version, and goes on with one of its next fields. */
static bool is_onnx(const unsigned char *head) {
    return head[0] == 0x08 && head[1] && head[1] < ' ' && head[2] &&
           strchr("\x12\x1A\x22\x28\x32\x3A\x42", head[2]);
}

fxp_file_kind fxp_kind_of_file(fxp_context *ctx, const fxp_input *input) {
    unsigned char head[HEAD] = {0};
    size_t size = input->size < HEAD ? (size_t)input->size : HEAD;
    fxp_read_input(ctx, input, 0, head, size);
    if (fxp_has_zip_magic(head, size)) return FXP_FILE_ZIP;
    if (memcmp(head + 4, "\0\0\0\0{", 5) == 0) return FXP_FILE_SAFETENSORS;
    if (is_onnx(head)) return FXP_FILE_ONNX;
    if (head[0] == 0x80 && head[1] >= 2 && head[1] <= 5) return FXP_FILE_PICKLE;
    if (has_at(head, 0, "GGUF") && head[4] < ' ') return FXP_FILE_GGUF;
    if (has_at(head, 4, "ET1") && !head[3]) return FXP_FILE_EXECUTORCH;
    if (has_at(head, 0, "\x1F\x8B") || has_at(head, 0, "\3757zXZ") || has_at(head, 0, "\x28\xB5\x2F\xFD"))
        return FXP_FILE_COMPRESSED;
    return has_many_controls(head, size) ? FXP_FILE_BINARY : FXP_FILE_TEXT;
}

static _Noreturn void refuse(fxp_context *ctx, const fxp_input *input, const description *is, fxp_code code) {
    bool weights = code == FXP_BAD_WEIGHTS;
    fxp_error(ctx, code, FXP_NOWHERE, "%s is %s; expected %s", input->name, is->what,
              weights ? "safetensors, their index or a .pt2" : "a program from torch.export")
        ->help = weights ? is->for_weights : is->for_program;
    fxp_unwind(ctx, FXP_INVALID);
}

void fxp_refuse_file(fxp_context *ctx, const fxp_input *input, fxp_file_kind kind, fxp_code code) {
    refuse(ctx, input, &files[kind], code);
}

void fxp_refuse_zip(const fxp_zip *zip, fxp_code code) {
    for (size_t kind = 0; kind < FXP_COUNT(zips); kind++)
        for (size_t i = 0; i < zip->count; i++)
            if (strstr(fxp_format(zip->ctx, "/%s", zip->entries[i].name), zips[kind].part_of_name))
                refuse(zip->ctx, zip->input, &zips[kind].description, code);
    fxp_refuse_file(zip->ctx, zip->input, FXP_FILE_ZIP, code);
}
