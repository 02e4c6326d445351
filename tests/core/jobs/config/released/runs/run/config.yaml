name: run
seed: 1
model:
  plugin: mlp
  file: /home/lab/project/net.pt
  noise_std: 0
  kernel: auto
backend:
  plugin: cpu
  max_batch_size: 1024
device:
  inputs: [1, 2]
  ranges: [[-1, 1], [-1, 1], [-1, 1], [-1, 1]]
  remeasure: 5
task:
  kind: table
  file: /home/lab/project/waves.csv
  inputs: [x0, x1]
  target: I (uA)
  input_range: [-1, 1]
  split: [0.6, 0.2, 0.2]
  seed: 0
criterion:
  plugin: mse
loop:
  plugin: while
  max_iterations: 3
optimizer:
  plugin: genetic
  partition: [4, 22]
  alpha: 0.6
  beta: 0.4
  generations: 6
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
