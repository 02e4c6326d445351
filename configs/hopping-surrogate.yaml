# Makes hopping.safetensors, the surrogate of the default hopping chip:
#   matevo sample configs/hopping-surrogate.yaml --out runs/hopping-samples
#   matevo train configs/hopping-surrogate.yaml --out runs/hopping-surrogate
#   cp runs/hopping-surrogate/surrogate.safetensors configs/hopping.safetensors
model: hopping
sample: {pattern: sobol, points: 200000, csv: false}
train:
  data: ../runs/hopping-samples
  hidden: [90, 90, 90, 90, 90]
  epochs: 60
