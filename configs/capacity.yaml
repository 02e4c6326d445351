# Which of the labellings of 4, 6 and 8 points can the default hopping chip compute?
# To compare with one search for each labelling: --set optimizer=genetic --set stop.evaluations=200000
name: capacity
task: {kind: capacity, points: [4, 6, 8], gap: 0.5}
optimizer: atlas
loop: {plugin: while, max_iterations: 100}
