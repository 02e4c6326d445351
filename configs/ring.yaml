# The narrowest gap between a disc and a ring that a surrogate of the hopping chip separates.
name: ring
model: {plugin: mlp, file: hopping.safetensors}
device: {inputs: [1, 5]}
task: {kind: ring, gap: [0.6, 0.5, 0.4, 0.3, 0.2], samples: 500, attempts: 2}
criterion: fisher_fit
optimizer: {plugin: adam, batch_size: 64}
loop: {plugin: while, max_iterations: 100}
