# The study that ../results holds. It was first swept with WIDTH 2 as well, whose rows are superseded.
name: released
architectures:
  - name: sum
    sources: sum.v
    top: sum
    clock: clk
    parameters: {WIDTH: [4, 8]}
    bits: WIDTH
    model: {file: model.py, driver: drive}
targets:
  - {name: osu018, strategies: [plain], constraints: {frequency: 100 MHz, search: adaptive, budget: 2}}
  - ecp5
constraints: {frequency: 100 MHz}
