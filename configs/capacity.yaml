# Which of the labellings of 4, 6 and 8 points can the default hopping chip compute?
# To compare with one search for each labelling, add --set optimizer=genetic --set task.points=6.
name: capacity
task: {kind: capacity, points: [4, 6, 8], gap: 0.5}
