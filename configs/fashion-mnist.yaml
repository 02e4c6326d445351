# Ten kinds of clothing from images, by 64 uses of one chip. The data are Zalando Research's
# Fashion-MNIST, as Debian installs them: sudo apt-get install dataset-fashion-mnist
model: {plugin: mlp, file: hopping.safetensors}
task: {kind: images, folder: /usr/share/datasets/fashion-mnist}
network:
  - {layer: linear, outputs: 192}
  - batch_norm
  - {layer: dnpu, nodes: 64, inputs: [2, 3, 4]}
  - batch_norm
  - {layer: linear, outputs: 10}
stop: {epochs: 5}
