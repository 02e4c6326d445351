# Maps how well the simulated chip computes XOR over all five control voltages:
#   matevo sweep configs/sweep.yaml
# On several cores or machines:
#   mpirun -n 2 matevo sweep configs/sweep.yaml --set backend=mpi
name: sweep
task: {kind: boolean, gate: xor}
sweep:
  steps: [9, 9, 9, 9, 9]  # voltages for each control, ends included
  # pins: [{control: 4, volts: 0.1}]  # holds a control still, to sweep a slice
