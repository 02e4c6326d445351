name: ladder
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
  kind: ring
  gap: [0.02, 0.01]
  samples: 60
  split: [0.6, 0.2, 0.2]
  seed: 0
  accuracy: 0.99
  attempts: 5
criterion:
  plugin: corrsig_fit
  center: 0
  scale: 1
loop:
  plugin: while
  max_iterations: 2
optimizer:
  plugin: adam
  starts: 8
  learning_rate: 0.12
  beta1: 0.7
  beta2: 0.99
  patience: 6
  validate_every: 4
  gradient: auto
  perturbation: 0.03
hasher:
  plugin: siphash
  rounds: "1-3"
  key: [0, 0]
repeats: 1
cache:
  entries: 1024
  megabytes: 4
checkpoint:
  seconds: 0
