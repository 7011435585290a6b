/* fxport: check and serialize torch.export graphs without Python.
 *
 * Everything belongs to one fxp_program or fxp_check: the handles and strings that it hands out live until it
 * is freed. The library has no global state and never prints or exits. A program is for one thread at a time,
 * and any number of threads may each use their own. No pointer may be NULL unless its comment says so. */
#ifndef FXPORT_H
#define FXPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FXP_VERSION "0.1.0"

#if defined(__GNUC__)
#define FXP_API __attribute__((visibility("default")))
#else
#define FXP_API
#endif

typedef enum fxp_status {
    FXP_OK = 0,
    FXP_INVALID = 1,  /* the input is at fault; the diagnostics say how */
    FXP_IO_ERROR = 2, /* a file could not be read or written */
    FXP_NO_MEMORY = 3,
    FXP_MISUSE = 4 /* the caller passed a bad argument, or called out of order */
} fxp_status;

/* A note tells of a limit, and asks for nothing to be done. */
typedef enum fxp_severity { FXP_NOTE = -1, FXP_WARNING = 0, FXP_ERROR = 1 } fxp_severity;

/* `allocate` returns zeroed memory or NULL, as calloc does. */
typedef struct fxp_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} fxp_allocator;

/* Where output goes. `write` takes every byte, or returns false with errno set. */
typedef struct fxp_sink {
    bool (*write)(void *user, const void *bytes, size_t size);
    void *user;
} fxp_sink;

/* Something to read: the file at `path` ("-" is standard input) or, if `bytes` is set, that memory under the
 * name `path`. The memory must outlive the program. */
typedef struct fxp_file {
    const char *path;
    const void *bytes;
    size_t size;
} fxp_file;

typedef struct fxp_program fxp_program;
typedef struct fxp_graph fxp_graph;
typedef struct fxp_node fxp_node;
typedef struct fxp_arg fxp_arg;
typedef struct fxp_type fxp_type;
typedef struct fxp_dim fxp_dim;
typedef struct fxp_guard fxp_guard;
typedef struct fxp_diagnostic fxp_diagnostic;
typedef struct fxp_check fxp_check;

/* The FXP_VERSION of the library that is linked. */
FXP_API const char *fxp_version(void);

/* Loading.
 *
 * A call that returns a status returns FXP_INVALID when it reported an error, or when it needs a sound graph
 * and the program's is faulty. After FXP_NO_MEMORY the program can only be freed. */

/* A NULL allocator means calloc and free. Returns NULL when memory is short. */
FXP_API fxp_program *fxp_program_new(const fxp_allocator *allocator);
/* Closes the program's files and frees its memory. NULL is ignored. */
FXP_API void fxp_program_free(fxp_program *program);
/* Adds the custom operators of a YAML file. Call it before loading. */
FXP_API fxp_status fxp_program_add_ops(fxp_program *program, const fxp_file *ops);
/* Has help given in Python for node form too, as it is for PyTorch's text and archives. Call it before
 * loading. */
FXP_API fxp_status fxp_program_advise_in_python(fxp_program *program);
/* Picks one graph of a log or package, by its number from "1" or by its name. Call it before loading, which
 * is otherwise FXP_MISUSE for such an input. NULL takes a whole package, to move, strip and export; other
 * calls then see its first program. */
FXP_API fxp_status fxp_program_choose_graph(fxp_program *program, const char *graph);
/* Reads either text form or an archive, and verifies it. `spec` may be NULL. A program loads once. */
FXP_API fxp_status fxp_program_load(fxp_program *program, const fxp_file *input, const fxp_file *spec);
/* The name of each graph of the input, from index 0: empty if it has none, and NULL past the end. They are
 * known once a load has been tried, also one that was FXP_MISUSE for want of a choice. */
FXP_API const char *fxp_program_graph_name(const fxp_program *program, size_t index);
/* States that the input left out no guard, and no value of a constant input that matters. */
FXP_API fxp_status fxp_program_assume_complete(fxp_program *program);
/* What the last FXP_IO_ERROR, FXP_NO_MEMORY or FXP_MISUSE was about; empty if there was none. */
FXP_API const char *fxp_program_failure(const fxp_program *program);

/* Further checks. A target is "torch", "fxport" or a release such as "torch-2.6". */

/* Unsafe content, and for an archive its checksums, missing weights, and that its records agree. */
FXP_API fxp_status fxp_program_audit(fxp_program *program);
/* Whether the target can hold the graph, the weights and the archive's other entries. Before loading, it
 * checks only that the target has a known name. NULL is "torch", with a mere warning of fields from a newer
 * version. */
FXP_API fxp_status fxp_program_check_target(fxp_program *program, const char *target);
/* Sets `*obstacle` to why the loaded file, as it stands, does not load in the target, or to NULL if it does.
 */
FXP_API fxp_status fxp_program_loads_in(fxp_program *program, const char *target, const char **obstacle);
/* Sets `*incomplete` to whether an export for the target that has every weight's values would be refused as
 * `incomplete-input`. */
FXP_API fxp_status fxp_program_is_incomplete_for(fxp_program *program, const char *target, bool *incomplete);
/* Whether that axis of that top-level value is free over its whole recorded range, size 0 aside. */
FXP_API fxp_status fxp_program_check_dynamic(fxp_program *program, const char *value, int64_t axis);

/* The whole of `fxport check`: give settings and a project file, then inputs, then run it.
 *
 * After a failure, later calls return it too and no input is judged, so only the run's status need be read.
 */

enum {
    FXP_SHOW_COLOR = 1,   /* with a terminal's escapes */
    FXP_SHOW_QUIET = 2,   /* only what fails */
    FXP_SHOW_TEXT_TOO = 4 /* beside a check's JSON or SARIF, each input's whole text report goes to `err` */
};

/* As fxp_program_new and fxp_program_free. */
FXP_API fxp_check *fxp_check_new(const fxp_allocator *allocator);
FXP_API void fxp_check_free(fxp_check *check);
/* A setting as fxport.yaml spells it, which wins over that file. "targets", "backends", "dynamic", "allow",
 * "deny" and "ops" take an item each time; "spec" a path; "graph" a number or name; "strict", "loads" and
 * "assume_complete" "true" or "false". Also "format": "text", "json", "sarif" or "github". */
FXP_API fxp_status fxp_check_set(fxp_check *check, const char *key, const char *value);
/* A NULL path means the nearest fxport.yaml, if there is one. A fault in it is FXP_IO_ERROR. */
FXP_API fxp_status fxp_check_read_project(fxp_check *check, const char *path);
/* A file, the graphs in a folder or, for NULL, what the project file names. */
FXP_API fxp_status fxp_check_add(fxp_check *check, const char *path);
/* A program that has been loaded, so that "spec" and "ops" do not apply. The run adds to its diagnostics. */
FXP_API fxp_status fxp_check_add_program(fxp_check *check, fxp_program *program);
/* Judges the inputs and writes their verdicts, in order, to `out`. Diagnostics as text, and why an input
 * could not be checked, go to `err`. `flags` is a sum of FXP_SHOW_ values. With several `threads`, any of
 * them may call the allocator, and one at a time the sinks. Returns FXP_INVALID if an input fails,
 * FXP_IO_ERROR if one could not be checked, and FXP_MISUSE if there is none. */
FXP_API fxp_status fxp_check_run(fxp_check *check, unsigned flags, size_t threads, const fxp_sink *out,
                                 const fxp_sink *err);
/* What went wrong other than in an input, from index 0; NULL past the end. */
FXP_API const char *fxp_check_failure(const fxp_check *check, size_t index);

/* Writing an archive. */

enum { FXP_EXPORT_KEEP_UNSAFE = 1 /* pass on content that would run code in PyTorch's loader */ };

enum {
    FXP_TENSOR_PARAMETER = 1, /* an nn.Parameter */
    FXP_TENSOR_CONSTANT =
        2, /* one of the program's constants or non-persistent buffers, not of its state dict */
    FXP_TENSOR_REQUIRES_GRAD = 4,
    FXP_TENSOR_CONJUGATED = 8, /* its values are the conjugates, or the negatives, of those stored */
    FXP_TENSOR_NEGATED = 16,
    FXP_TENSOR_PICKLED = 32 /* no plain tensor: `storage` is its pickle, and `dtype` may be NULL */
};

/* A weight in the caller's memory. Those with one `storage` and `storage_size` share it in the archive. */
typedef struct fxp_lent_tensor {
    const char *name;           /* an input's target */
    unsigned flags;             /* a sum of FXP_TENSOR_ values */
    const char *dtype, *device; /* "f32"; "cuda:0", or NULL for the CPU */
    size_t rank;
    const int64_t *sizes, *strides; /* NULL strides are row-major; they and the offset count elements */
    int64_t offset;
    const void *storage; /* NULL if it has no values */
    size_t storage_size;
    const void *identity; /* equal where two names are one object; may be NULL */
} fxp_lent_tensor;

typedef struct fxp_contents {
    const fxp_lent_tensor *tensors; /* one for each weight of the graph, and any others */
    size_t tensor_count;
    const fxp_file *extra_files; /* each a name and its bytes */
    size_t extra_file_count;
    const void *example_inputs; /* what torch.save writes for (args, kwargs); none if the size is 0 */
    size_t example_inputs_size;
} fxp_contents;

/* Gives a program that was read from text all else that an archive holds. Storages and bytes are not copied,
 * and must outlive the program. */
FXP_API fxp_status fxp_program_attach_contents(fxp_program *program, const fxp_contents *contents);
/* Takes the weights from a safetensors file, a sharded safetensors index or an archive. */
FXP_API fxp_status fxp_program_attach_weights(fxp_program *program, const fxp_file *weights);
/* A module's path, or else the names of the values at which a part starts and ends. Without `from` it starts
 * at the program's inputs, and without `to` it ends at its outputs. */
typedef struct fxp_part {
    const char *const *from;
    size_t from_count;
    const char *const *to;
    size_t to_count;
    const char *module;
} fxp_part;

/* Narrows the program to that part, with its own weights alone. After a failure it is as it was. */
FXP_API fxp_status fxp_program_extract(fxp_program *program, const fxp_part *part);
/* Moves weights, types and device arguments to a device such as "cpu" or "cuda:1". */
FXP_API fxp_status fxp_program_move_to(fxp_program *program, const char *device);
/* Drops source paths and stack traces, and leaves example inputs out of any later export. */
FXP_API fxp_status fxp_program_strip(fxp_program *program);
/* Has the program return a tuple for a named tuple, and a dict for a dataclass or a model's output class. */
FXP_API fxp_status fxp_program_make_outputs_plain(fxp_program *program);
/* Has `progress` called while an archive's weights are written, with bytes done and in all. NULL stops it. */
FXP_API void fxp_program_on_progress(fxp_program *program,
                                     void (*progress)(void *user, uint64_t done, uint64_t total), void *user);
/* Checks the target, then writes. `flags` is a sum of FXP_EXPORT_ values. */
FXP_API fxp_status fxp_program_export(fxp_program *program, const char *target, unsigned flags,
                                      const fxp_sink *sink);
/* The same, to a file that replaces `path` only once it is whole and on disk. A file that the program has
 * read is refused with FXP_IO_ERROR, except the archive that was loaded. */
FXP_API fxp_status fxp_program_export_file(fxp_program *program, const char *target, unsigned flags,
                                           const char *path);

/* Writes JSON from which a caller in that release of PyTorch can run the program: its calls with the guards
 * among them, its signature, and where each weight lies in the input. It reads no weight and no example
 * input, and refuses all other unsafe content. docs/library.md describes the JSON. */
FXP_API fxp_status fxp_program_write_steps(fxp_program *program, const char *target, const fxp_sink *sink);

/* Reports: what the commands of the same names print. */

typedef enum fxp_print_style { FXP_PRINT_NODE = 0, FXP_PRINT_PYTHON = 1 } fxp_print_style;
typedef enum fxp_report_format { FXP_REPORT_TEXT = 0, FXP_REPORT_JSON = 1 } fxp_report_format;
typedef enum fxp_view_format { FXP_VIEW_HTML = 0, FXP_VIEW_DOT = 1 } fxp_view_format;

typedef struct fxp_dim_size {
    const char *name; /* a dim, or an input's axis as in "ids:1" */
    int64_t size;
} fxp_dim_size;

FXP_API fxp_status fxp_program_print(fxp_program *program, fxp_print_style style, const fxp_sink *sink);
/* Each value's type with `count` dims fixed; FXP_INVALID where those sizes break a range or a guard. */
FXP_API fxp_status fxp_program_shapes(fxp_program *program, const fxp_dim_size *dims, size_t count,
                                      fxp_report_format format, const fxp_sink *sink);
/* Operations and memory with `count` dims fixed. `fit` is an amount of memory such as "24GiB", and `solve`
 * the dim whose largest size in it is wanted; either may be NULL. Where nothing fits, it writes the report
 * and gives FXP_INVALID. */
FXP_API fxp_status fxp_program_cost(fxp_program *program, const fxp_dim_size *dims, size_t count,
                                    const char *fit, const char *solve, fxp_report_format format,
                                    const fxp_sink *sink);
/* What `fxport dims` prints: Python that defines the widest `dynamic_shapes` that the graph supports. */
FXP_API fxp_status fxp_program_write_dynamic_shapes(fxp_program *program, const fxp_sink *sink);
/* The operators whose names hold `pattern`, or match it if it is a glob. It needs no loaded graph. */
FXP_API fxp_status fxp_program_list_ops(fxp_program *program, const char *pattern, fxp_report_format format,
                                        const fxp_sink *sink);
/* What a diagnostic's code means or, for NULL, a list of them all. It needs no loaded graph. */
FXP_API fxp_status fxp_program_explain(fxp_program *program, const char *code, const fxp_sink *sink);

/* These work on a faulty graph too. */

FXP_API fxp_status fxp_program_inspect(fxp_program *program, fxp_report_format format, const fxp_sink *sink);
/* Sets `*changes` to their number. A failure or diagnostic is found on the program that it concerns. */
FXP_API fxp_status fxp_program_diff(fxp_program *before, fxp_program *after, fxp_report_format format,
                                    const fxp_sink *sink, size_t *changes);
/* The picture marks the diagnostics that the program has so far. */
FXP_API fxp_status fxp_program_view(fxp_program *program, fxp_view_format format, const fxp_sink *sink);
/* A file that the program has read is refused. */
FXP_API fxp_status fxp_program_view_file(fxp_program *program, fxp_view_format format, const char *path);

/* Diagnostics. They add up from call to call, and are kept in the order of their places. Wherever an index
 * is past the end, the result is NULL. */

/* Every code that a diagnostic can have, from index 0. */
FXP_API const char *fxp_diagnostic_code_at(size_t index);

/* The errors and warnings as the command shows them. `flags` is a sum of FXP_SHOW_ values. */
FXP_API fxp_status fxp_program_write_diagnostics(const fxp_program *program, unsigned flags,
                                                 const fxp_sink *sink);
/* Makes any other text, such as a failure, one line that is safe for a terminal. */
FXP_API fxp_status fxp_write_escaped(const char *text, const fxp_sink *sink);

FXP_API size_t fxp_program_diagnostic_count(const fxp_program *program);
FXP_API const fxp_diagnostic *fxp_program_diagnostic(const fxp_program *program, size_t index);

FXP_API fxp_severity fxp_diagnostic_severity(const fxp_diagnostic *diagnostic);
/* "shape-mismatch" */
FXP_API const char *fxp_diagnostic_code(const fxp_diagnostic *diagnostic);
FXP_API const char *fxp_diagnostic_message(const fxp_diagnostic *diagnostic);
/* Lines and columns count from 1, columns in bytes; 0 means unknown. */
FXP_API uint32_t fxp_diagnostic_line(const fxp_diagnostic *diagnostic);
FXP_API uint32_t fxp_diagnostic_column(const fxp_diagnostic *diagnostic);
/* The rest may be NULL. A NULL path means the loaded input. */
FXP_API const char *fxp_diagnostic_path(const fxp_diagnostic *diagnostic);
FXP_API const char *fxp_diagnostic_quoted_line(const fxp_diagnostic *diagnostic);
FXP_API const char *fxp_diagnostic_node(const fxp_diagnostic *diagnostic);
/* The model's own Python line, as "model.py:12: code". */
FXP_API const char *fxp_diagnostic_origin(const fxp_diagnostic *diagnostic);
FXP_API const char *fxp_diagnostic_help(const fxp_diagnostic *diagnostic);

/* Walking the graph. Kinds are words, so that later versions can add to them. */

/* "node_text", "python_text", "fxport_archive" or "torch_archive"; NULL if no graph could be read. */
FXP_API const char *fxp_program_kind(const fxp_program *program);
/* NULL if no graph could be read. */
FXP_API const fxp_graph *fxp_program_graph(const fxp_program *program);
/* The release that the program came from, such as "2.14.1+cpu"; NULL if the input does not say. */
FXP_API const char *fxp_program_torch_version(const fxp_program *program);
/* Whether the input left out guards that PyTorch assumed while tracing. */
FXP_API bool fxp_program_lacks_guards(const fxp_program *program);
/* How many calls got their type from a rule, and how many from an annotation. */
FXP_API size_t fxp_program_inferred_count(const fxp_program *program);
FXP_API size_t fxp_program_trusted_count(const fxp_program *program);

/* The dims and guards that `inspect` lists, from index 0; NULL past the end, or when memory is short. */
FXP_API const fxp_dim *fxp_program_dim(fxp_program *program, size_t index);
FXP_API const fxp_guard *fxp_program_guard(fxp_program *program, size_t index);
/* How a call's arguments, and its results, are nested, as torch.utils._pytree.treespec_dumps writes it. NULL
 * where the input does not say: then arguments are positional, one result is bare and several are a tuple. */
FXP_API const char *fxp_program_in_spec(const fxp_program *program);
FXP_API const char *fxp_program_out_spec(const fxp_program *program);
/* Of that value of the top-level output: "user_output", which the caller gets, "buffer_mutation" and so on.
 */
FXP_API const char *fxp_program_output_kind(const fxp_program *program, size_t index);

FXP_API const char *fxp_dim_get_name(const fxp_dim *dim);
/* "declared", "auto" or "data" */
FXP_API const char *fxp_dim_get_kind(const fxp_dim *dim);
/* The recorded range; INT64_MIN and INT64_MAX mean no bound. */
FXP_API int64_t fxp_dim_get_min(const fxp_dim *dim);
FXP_API int64_t fxp_dim_get_max(const fxp_dim *dim);

/* "promised", "traced", "derived" or "asserted" */
FXP_API const char *fxp_guard_get_kind(const fxp_guard *guard);
/* "n % 2 == 0", or PyTorch's Python code where fxport cannot read that. */
FXP_API const char *fxp_guard_get_text(const fxp_guard *guard);
/* The node that needs or asserts it; else NULL. */
FXP_API const fxp_node *fxp_guard_get_node(const fxp_guard *guard);

FXP_API size_t fxp_graph_node_count(const fxp_graph *graph);
FXP_API const fxp_node *fxp_graph_node(const fxp_graph *graph, size_t index);

/* "placeholder", "call_function", "get_attr" or "output" */
FXP_API const char *fxp_node_get_kind(const fxp_node *node);
FXP_API const char *fxp_node_get_name(const fxp_node *node);
/* A call's operator, a get_attr's attribute, or a weight's name such as "net1.weight"; else NULL. */
FXP_API const char *fxp_node_get_target(const fxp_node *node);
/* Of a top-level placeholder: "user_input", "parameter", "buffer", "constant" and so on; else NULL. */
FXP_API const char *fxp_node_get_input_kind(const fxp_node *node);
/* Of a get_attr; else NULL. */
FXP_API const fxp_graph *fxp_node_get_subgraph(const fxp_node *node);
/* NULL where the node has none, or an error hid it. */
FXP_API const fxp_type *fxp_node_get_type(const fxp_node *node);
/* Positional arguments, then keywords; for the output, the returned values. */
FXP_API size_t fxp_node_get_arg_count(const fxp_node *node);
FXP_API const fxp_arg *fxp_node_get_arg(const fxp_node *node, size_t index);

/* "none", "node", "bool", "int", "float", "complex", "string", "dtype", "device", "layout", "memory_format",
 * "operator", "list", "tuple" or "uint64", an integer from 2**63 up whose digits are its string. A getter for
 * another kind gives 0 or NULL. */
FXP_API const char *fxp_arg_get_kind(const fxp_arg *arg);
/* NULL for a positional argument. */
FXP_API const char *fxp_arg_get_keyword(const fxp_arg *arg);
FXP_API const fxp_node *fxp_arg_get_node(const fxp_arg *arg);
/* Of an int or a bool. */
FXP_API int64_t fxp_arg_get_int(const fxp_arg *arg);
/* Of a float; of a complex number, the real part and the imaginary one. */
FXP_API double fxp_arg_get_float(const fxp_arg *arg);
FXP_API double fxp_arg_get_imaginary(const fxp_arg *arg);
/* Of a string, dtype ("f32"), device, layout, memory format or operator. */
FXP_API const char *fxp_arg_get_string(const fxp_arg *arg);
FXP_API size_t fxp_arg_get_item_count(const fxp_arg *arg);
FXP_API const fxp_arg *fxp_arg_get_item(const fxp_arg *arg, size_t index);

/* "none", "tensor", "sym", "tuple", "graph" or "opaque". A getter for another kind gives 0 or NULL. */
FXP_API const char *fxp_type_get_kind(const fxp_type *type);
/* "f32" */
FXP_API const char *fxp_type_get_dtype(const fxp_type *type);
/* "cpu", "cuda:0"; NULL where the input does not say. */
FXP_API const char *fxp_type_get_device(const fxp_type *type);
FXP_API size_t fxp_type_get_rank(const fxp_type *type);
/* -1 where the size is symbolic, or there is no such axis. */
FXP_API int64_t fxp_type_get_size(const fxp_type *type, size_t axis);
FXP_API size_t fxp_type_get_item_count(const fxp_type *type);
FXP_API const fxp_type *fxp_type_get_item(const fxp_type *type, size_t index);

/* As node form writes them: "[%x, 2]", "f32[2*n, 4]", "2*n". NULL when memory is short. */
FXP_API const char *fxp_program_arg_text(fxp_program *program, const fxp_arg *arg);
FXP_API const char *fxp_program_type_text(fxp_program *program, const fxp_type *type);
FXP_API const char *fxp_program_size_text(fxp_program *program, const fxp_type *type, size_t axis);

/* Whether the node is a parameter, buffer or constant tensor whose values the program has. */
FXP_API bool fxp_node_has_values(const fxp_node *node);
/* Streams those values, little-endian and in row-major order, and compares their checksum at the end. */
FXP_API fxp_status fxp_program_read_values(fxp_program *program, const fxp_node *node, const fxp_sink *sink);

#ifdef __cplusplus
}
#endif

#endif
