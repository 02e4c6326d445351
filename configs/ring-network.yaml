# The 2-2-1 network of Ruiz Euler et al. (2021) separates a disc from a close ring: five uses of one chip.
model: {plugin: mlp, file: hopping.safetensors}
task: {kind: ring, gap: 0.1}
network:
  - {layer: dnpu, nodes: 2}
  - batch_norm
  - {layer: dnpu, nodes: 2}
  - batch_norm
  - {layer: dnpu, nodes: 1}
