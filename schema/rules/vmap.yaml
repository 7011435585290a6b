- {rule: enter_vmap, targets: [torch._functorch.predispatch._vmap_increment_nesting]}
- {rule: leave_vmap, targets: [torch._functorch.predispatch._vmap_decrement_nesting]}
- {rule: hide_batch_axis, targets: [torch._functorch.predispatch._add_batch_dim]}
- {rule: show_batch_axis, targets: [torch._functorch.predispatch._remove_batch_dim]}
- rule: no_result
  targets: [torch._functorch.predispatch.lazy_load_decompositions, torch._functorch.predispatch._enter_dual_level,
            torch._functorch.predispatch._exit_dual_level]
- {rule: enter_jvp, targets: [torch._functorch.predispatch._jvp_increment_nesting]}
- {rule: leave_jvp, targets: [torch._functorch.predispatch._jvp_decrement_nesting]}
- rule: dual
  ops: [_fw_primal, _make_dual]
  targets: [torch._functorch.predispatch._make_dual, torch._functorch.predispatch._unwrap_for_grad]
- {rule: unpack_dual, ops: [_unpack_dual], targets: [torch._functorch.predispatch._unpack_dual]}
