# The study on which `dse benchmark noise pick` is measured: six multipliers, with the best somewhere in the middle.
name: pick
architectures:
  - name: multiplier
    sources: pick.v
    top: serial_multiplier
    clock: clk
    parameters: {DIGIT: [1, 2, 3, 4, 6, 8]}
    bits: 48
    model: {file: pick_model.py, driver: drive}
targets: [osu018, ice40]
constraints: {frequency: 50 MHz}
