name: bench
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
  plugin: scpi
  source:
    address: "127.0.0.1:38635"
    channels: [1, 2, 3, 4, 5, 6, 7]
    set: SOUR{channel}:VOLT {volts}
    get: SOUR{channel}:VOLT?
    tolerance: 0.001
  meter:
    address: "127.0.0.1:38635"
    channels: [1]
    read: READ8?
    scale: 1000000000
  timeout: 20
device:
  inputs: [1, 2]
  ranges: [[-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1]]
  remeasure: 2
  max_step: 2
  max_slew: 5000
  max_current: 400
  park: 0
  settling: 0
  plateau_length: 1
  slope_length: 0
  average_plateaus: true
  amplification: 1
  inverted: false
  retries: 3
task:
  kind: boolean
  gate: xor
  gap: 1
  attempts: 5
criterion:
  plugin: corrsig_fit
  center: 0
  scale: 1
loop:
  plugin: while
  max_iterations: 2
optimizer:
  plugin: genetic
  partition: [1, 3]
  alpha: 0.6
  beta: 0.4
  generations: 2
hasher:
  plugin: siphash
  rounds: "1-3"
  key: [0, 0]
repeats: 1
cache:
  entries: 1024
  megabytes: 4
checkpoint:
  seconds: 5
