# What each PyTorch release can do. Code asks for a capability by name, and never compares versions.
#
# A set of releases is a list of them with spaces between, in which "2.8+" is that one and all later; or `all` or `none`.

# Those that fxport is tested with, oldest first, and the schema that it writes for each.
releases:
  2.4: 5.3
  2.6: 8.2
  2.8: 8.8
  2.10: 8.15
  2.13: 8.20
  2.14: 8.20

# FXP_HAS_NAME is the set of releases that have it.
capabilities:
  default_target: 2.10+        # the target `torch` is held to it

  # The archive
  root_folder: 2.8+            # models/NAME.json and data/, in one folder
  raw_weights: 2.10+           # an entry for each weight, in place of one pickle
  custom_objects: 2.10+        # stored on their own
  dim_range_marks: 2.13+       # the class that mark_dynamic leaves in example inputs

  # Fields of the record
  verifiers: 2.6+              # `verifiers` and `torch_version`, in place of `dialect`
  module_metadata: 2.6+
  argument_names: 2.6+         # forward_arg_names
  none_as_true: 2.6+           # "as_none": true, and not []
  open_ranges: 2.6+            # null for no bound
  argument_kinds: 2.8+         # whether an argument is positional
  single_result_flag: 2.8+     # a higher-order call says whether its one result is in a tuple
  namedtuple_fields: 2.8+
  quoted_infinities: 2.8+      # "Infinity" and "NaN" as strings
  nested_metadata: 2.8+        # brackets within a node's metadata
  node_names: 2.10+
  guards_code: 2.10+
  unknown_fields: 2.10+        # the loader passes over a field that it does not know

  # Sizes
  auto_dims: 2.6+              # export may assume what the ranges do not imply
  floats: 2.6+                 # as values of the graph
  srepr_sizes: 2.6+            # sympy's srepr, and not infix text
  size_functions: 2.6+         # PyTorch's own, such as FloorDiv and PythonMod, beside sympy's
  symbols_without_range: 2.6+
  recorded_size_names: 2.6+    # the loader keeps the name of a size that an aten operator gives
  size_inputs: 2.8+
  bound_data_symbols: 2.8+     # the loader wants each data-dependent symbol to be some value's size
  small_sizes: 2.10+           # it loads a size that it cannot show to be 2 or more
  even_quotients: 2.10+        # and the quotient of an even Min or Max by an even number

  # Calls
  writes_in_place: 2.6+        # a graph need not be functional
  from_argument: 2.6+          # a parameter named `from`
  none_among_results: 2.6+
  calls_without_result: 2.8+
  lone_number_results: 2.8+    # a higher-order call whose list of results is one number
  dtype_results: 2.8+          # a call such as promote_types
  unnamed_arguments: 2.8+      # through higher_order.wrap, for an operator without a signature
  effects_without_result: 2.10+
  complex_literals: 2.10+
  uint64_literals: 2.10+
  int_lists: 2.10+             # lists of lists of integers
  dictionaries: 2.10+
  nested_lists: 2.13+          # of floats or tensors

  # The signature
  torch_size_trees: 2.6+       # a torch.Size in the call structure
  boolean_outputs: 2.8+
  parameter_mutation: 2.10+
  nan_constants: 2.4 2.6 2.8 2.13+  # ep.module() can check a constant input that is NaN

# FXP_LISTED_NAME gives each word the set of releases that it stands under; a word that is not listed has none.
lists:
  # Those that can be saved and loaded.
  dtypes:
    2.4+: bool uint8 int8 int16 int32 int64 float16 bfloat16 float32 float64 complex32 complex64 complex128
    2.6+: uint16
    2.8+: float8_e4m3fn float8_e5m2
    2.10+: float8_e4m3fnuz float8_e5m2fnuz
    2.13+: uint32 uint64 float8_e8m0fnu
  # What torch.ops.higher_order holds in a process that has done nothing but load an archive. Older releases define
  # more, in modules that their loader does not import.
  higher_order:
    2.4+: _export_tracepoint autograd_function_apply call_torchbind cond custom_function_call flex_attention
      flex_attention_backward map_impl out_dtype run_and_save_rng_state run_with_rng_state strict_mode trace_wrapped
      while_loop with_effects
    2.6+: hints_wrapper invoke_subgraph scan triton_kernel_wrapper_functional triton_kernel_wrapper_mutation
    2.8+: aoti_call_delegate associative_scan auto_functionalized auto_functionalized_v2 dynamo_bypassing_wrapper
      executorch_call_delegate flat_apply foreach_map graphsafe_run_with_rng_state invoke_quant invoke_quant_packed
      run_const_graph tag_activation_checkpoint wrap wrap_activation_checkpoint wrap_with_autocast
      wrap_with_set_grad_enabled
    2.10+: inductor_compiled_code local_map_hop print while_loop_stack_output
    2.13+: inline_asm_elementwise invoke_leaf_function run_dtensor_rng_op
    2.14+: control_deps flex_gemm switch
  # The members of the record's Argument union that may stand in each place.
  arguments:
    2.4+: as_tensor as_int as_ints as_sym_ints as_sym_int as_none as_float as_bool as_scalar_type as_device as_layout
      as_tensors as_memory_format as_string as_floats as_bools as_strings as_sym_bool as_sym_bools as_optional_tensors
      as_graph as_custom_obj as_operator
    2.6+: as_sym_float as_sym_floats
    2.10+: as_complex as_int_lists as_string_to_argument
    2.13+: as_float_lists as_nested_tensors
  graph_inputs:
    2.4+: as_tensor as_custom_obj as_int as_float as_bool as_none as_string
    2.8+: as_sym_int
  graph_outputs:
    2.4+: as_tensor as_sym_int as_sym_bool as_int as_none
    2.6+: as_sym_float as_float
    2.8+: as_bool
  only_results:
    2.4+: as_tensor as_tensors as_sym_int as_sym_bool
    2.6+: as_sym_float
    2.8+: as_none
  several_results:
    2.4+: as_tensor as_tensors as_sym_int as_sym_ints as_none
    2.6+: as_sym_float as_sym_floats

# FXP_KERNEL_NAME: the last release with a kernel's old meaning, and the first with the new. Nothing is known of one between
# them. lib/torch/lower/changed_kernels.c says what is done about each.
kernels:
  attention: [2.4, 2.5]
  f16_variance: [2.4, 2.6]
  rms_norm_squares: [2.4, 2.6]
  rms_norm_epsilon: [2.6, 2.8]
  arange: [2.13, 2.14]
  ldexp_dtype: [2.4, 2.6]
  ldexp_overflow: [2.10, 2.13]
  bf16_complex: [2.13, 2.14]
  softshrink: [2.4, 2.6]
  i32_indices: [2.6, 2.7]
  wrapped_indices: [2.8, 2.9]
