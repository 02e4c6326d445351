# A NAND gate that spends little power. Needs gap_power.so on MATEVO_PLUGIN_PATH.
task: {kind: boolean, gate: nand}
criterion: {plugin: gap_power, price: 0.1}
loop: {max_iterations: 30}
