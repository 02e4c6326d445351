# The model, on this machine's cores.
plugin: cpu
