name: capacity
seed: 1
model:
  plugin: hopping
  seed: 318
  electrodes: 8
  readouts: [0]
  acceptors: 30
  donors: 3
  radius: 150
  min_separation: 3
  hopping_distance: 12
  temperature: 77
  permittivity: 10
  disorder: 0.1
  attempt_frequency: 100000000000000
  range: [-1, 1]
  noise_std: 0
  sweeps: 3
  max_iterations: 50
  tolerance: 1.0e-06
  kernel: auto
backend:
  plugin: cpu
  max_batch_size: 1024
device:
  inputs: [1, 2]
  ranges: [[-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1]]
  remeasure: 5
task:
  kind: capacity
  points: 3
  gap: 0.5
  attempts: 5
  input_range: [-1, 1]
criterion:
  plugin: corrsig_fit
  center: 0
  scale: 1
loop:
  plugin: while
  max_iterations: 100
optimizer:
  plugin: atlas
  hasher:
    plugin: binary
    convert_to_binary: true
  scouts: 3
  remeasure: 16
hasher:
  plugin: siphash
  rounds: "1-3"
  key: [0, 0]
stop:
  evaluations: 60
repeats: 1
cache:
  entries: 1024
  megabytes: 4
checkpoint:
  seconds: 0
