# Needs resistors.so on MATEVO_PLUGIN_PATH
task: {kind: boolean, gate: and}
backend: resistors
device:
  inputs: [1, 2]
  ranges: [[-1, 1], [-1, 1], [-1, 1], [-1, 1]]
  max_step: 0.5
  max_slew: 10000
  max_current: 100
loop: {max_iterations: 2}
