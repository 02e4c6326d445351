# Three species of iris from four lengths, by four uses of one chip between two small linear layers.
# iris.csv is R. A. Fisher's data (UCI Machine Learning Repository, CC BY 4.0).
# Noise of a few times the surrogate's error keeps the network from relying on what the chip lacks.
model: {plugin: mlp, file: hopping.safetensors, noise_std: 0.2}
task: {kind: table, file: iris.csv, target: species, split: [0.6, 0.2, 0.2]}
network:
  - {layer: linear, outputs: 12}
  - batch_norm
  - {layer: dnpu, nodes: 4, inputs: [2, 3, 4]}
  - batch_norm
  - {layer: linear, outputs: 3}
