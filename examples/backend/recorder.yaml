# Needs recorder.so on MATEVO_PLUGIN_PATH, and --set backend.file=points.csv
task: {kind: boolean, gate: xor}
backend: {plugin: recorder, inner: {plugin: cpu, threads: 1}}
loop: {max_iterations: 5}
