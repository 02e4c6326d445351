# XOR on QCoDeS instruments, behind the guard. The limits suit the stand-ins; put in your chip's.
backend: {plugin: command, command: [python3, qcodes_bench.py]}
device:
  ranges: [[-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1], [-1, 1]] # V
  max_step: 0.5 # V
  max_slew: 10000 # V/s
  max_current: 100 # nA
task: {kind: boolean, gate: xor}
stop: {correlation: 0.9, gap: 1.0}
