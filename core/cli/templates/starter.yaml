# yaml-language-server: $schema=@SCHEMA@
#
# A matevo experiment. Units are volts, nanoamperes and seconds. Only `task` is required.
#   matevo run FILE        runs it
#   matevo check FILE      shows it with every default filled in
#   matevo plugins KIND    lists the plugins of a kind, with their options

# name: my-gate  # names the run folder; by default after this file
seed: 1  # the same seed gives the same run

# The device: a simulated dopant network, or the surrogate of a measured chip.
model: hopping
# model: {plugin: mlp, file: chip.safetensors}

# Where it is evaluated: cpu, blas, opencl or mpi; on a real chip, scpi, nidaqmx or command.
backend: cpu

device:
  inputs: [1, 2]  # the electrodes that carry data, from 0; the rest hold the control voltages
  # inputs: best  # or let matevo choose them
  # resolution: 0.001  # the step of your voltage sources

# What it should compute. The gates are and, or, nand, nor, xor and xnor.
task: {kind: boolean, gate: xor}
# task: {kind: table, file: data.csv, inputs: [x0, x1], target: target}
# task: {kind: ring, gap: 0.5, samples: 1000}

# How outputs are scored; by default the task decides.
# For a criterion of your own, run `matevo plugin new criterion mine`.
# criterion: corrsig_fit
# criterion: {plugin: ./mine/mine.so}

# How the voltages are searched, and for how long; by default, as suits the task and the device.
# optimizer: bayes
# start: runs/yesterday  # begins from that solution
# loop: {plugin: while, max_iterations: 100}

# The run ends early once all the goals hold, or a budget (evaluations, seconds) is spent.
stop:
  correlation: 0.99
  gap: 1.0  # the lowest output of class 1 minus the highest of class 0
# robust: {volts: 0.01}  # the goal must also survive errors of this size on every electrode
