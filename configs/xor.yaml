# XOR on the built-in simulated dopant chip. Try: matevo run configs/xor.yaml --set task.gate=nand
name: xor
seed: 1
model: hopping
device:
  inputs: [1, 2] # these electrodes carry the data; the other five hold the controls
task: {kind: boolean, gate: xor}
stop: {correlation: 0.99, gap: 1.0}
