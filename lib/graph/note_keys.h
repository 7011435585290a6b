/* The notes that hold what PyTorch's record has and the graph has no field for. Any of them may be absent;
 * a writer then uses the default given here. "JSON" is well-formed JSON on one line, in the spelling of
 * schema 8. A note can be edited in printed text, so a writer checks it before splicing it in. */
#ifndef FXP_GRAPH_NOTE_KEYS_H
#define FXP_GRAPH_NOTE_KEYS_H

/* On the program. */

/* The root module's pytree specs, as treespec_dumps writes them: [1, {"type": "builtins.tuple", ...}].
 * Default: the user's inputs are positional; one output is bare and several are a tuple. */
#define FXP_NOTE_IN_SPEC "in_spec"
#define FXP_NOTE_OUT_SPEC "out_spec"
/* JSON: ["x", "mask"]. Default: null. */
#define FXP_NOTE_FORWARD_ARG_NAMES "forward_arg_names"
/* JSON: the entries of module_call_graph after the root's. An entry without a signature is just its name,
 * and any other is whole: ["net1", {"fqn": "net2", "signature": {"inputs": [...], ...}}]. Default: []. */
#define FXP_NOTE_MODULE_CALLS "module_calls"
/* JSON: treespec_namedtuple_fields, {"m.Point": {"field_names": ["x", "y"]}}. Default: {}. */
#define FXP_NOTE_NAMEDTUPLE_FIELDS "namedtuple_fields"
/* JSON: the graph module's metadata, an object of strings. Default: {}. */
#define FXP_NOTE_MODULE_METADATA "module_metadata"
/* The verifiers' dialects with commas between: "TRAINING", "ATEN". Schema 5 has one, named `dialect`. */
#define FXP_NOTE_VERIFIERS "verifiers"
/* JSON: opset_version, {"aten": 10}. Default: that. */
#define FXP_NOTE_OPSET_VERSION "opset_version"
/* The release that first saved the program: "2.14.1+cpu". */
#define FXP_NOTE_TORCH_VERSION "torch_version"
/* JSON: guards_code as PyTorch wrote it, an array of strings. The program's traced guards say the same. */
#define FXP_NOTE_GUARDS_CODE "guards_code"
/* The name under which package_pt2 holds the program: "encoder". Default: "model". */
#define FXP_NOTE_PROGRAM_NAME "program_name"

/* On a node. Every key without this prefix is an entry of the node's `metadata`, kept as it is. */
#define FXP_NOTE_OWN_PREFIX "fxport."
/* The modules that a call is in, from the root down: "key,path,class" for each, with semicolons between. */
#define FXP_NOTE_MODULE_STACK "nn_module_stack"

/* On a value that is a script object or another opaque one: its class_fqn. */
#define FXP_NOTE_CLASS "fxport.class"
/* On a tensor that is not strided: its layout, spelled as an argument is, "sparse_coo". */
#define FXP_NOTE_LAYOUT "fxport.layout"
/* On an input that takes a weight: the target of another that is the same tensor, "embed.weight". */
#define FXP_NOTE_TIED_TO "fxport.tied_to"
/* On a higher-order call: the names of the keywords that stand for a dictionary, with commas between.
 * Such a dictionary is a list of (key, value) tuples. A positional one is named by its index. */
#define FXP_NOTE_DICTIONARIES "fxport.dictionaries"

/* Graphs have no notes of PyTorch's: is_single_tensor_return is the return style FXP_RETURN_SINGLE. */

#endif
