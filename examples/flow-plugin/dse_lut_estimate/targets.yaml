lut6:
  description: Six-input LUTs, estimated without placement
  lut_inputs: 6
