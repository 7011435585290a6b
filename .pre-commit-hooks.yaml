- id: fxport
  name: fxport check
  description: Verify exported PyTorch graphs. Needs fxport on the PATH.
  entry: fxport check
  args: [--] # a file name may start with a dash; end your own args with -- too
  language: system
  files: \.(pt2|fx)$
  require_serial: true # fxport checks its inputs in parallel itself
