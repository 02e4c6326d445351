# XOR within a chip's limits. xor-simulated.yaml and xor-bench.yaml differ only in the backend.
# To rehearse the bench, first start: matevo instrument configs/xor-simulated.yaml
name: xor
seed: 1
backend: !include backends/bench.yaml
model: hopping # unused on hardware
device:
  inputs: [1, 2]
  ranges: [[-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1]] # V
  max_step: 0.1 # V
  max_slew: 1000 # V/s; these limits suit a rehearsal, so put in those of your own chip
  max_current: 400 # nA
task: {kind: boolean, gate: xor}
stop: {correlation: 0.99, gap: 1.0}
