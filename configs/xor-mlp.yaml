# XOR on a neural surrogate of the default hopping chip; hopping-surrogate.yaml remakes the file.
name: xor-mlp
model: {plugin: mlp, file: hopping.safetensors}
device: {inputs: [1, 2]}
task: {kind: boolean, gate: xor}
stop: {correlation: 0.99, gap: 1.0}
