# A SCPI source and meter. As it stands, this is what `matevo instrument` serves.
plugin: scpi
source:
  address: "127.0.0.1:5025"
  channels: [1, 2, 3, 4, 5, 6, 7] # electrodes 0 to 6
  set: "SOUR{channel}:VOLT {volts}"
  get: "SOUR{channel}:VOLT?"
  output_state: "OUTP{channel}?"
  output_on: "OUTP{channel} 1"
  in_compliance: "SENS{channel}:CURR:PROT:TRIP?"
  errors: "SYST:ERR?"
meter:
  address: "127.0.0.1:5025"
  read: "READ8?"
  scale: 1e9 # reply x scale = nA
timeout: 2
