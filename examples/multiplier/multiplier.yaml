# 380 ways to multiply two 12-bit numbers:
#   dse explore examples/multiplier/multiplier.yaml --pareto area,throughput --budget 10%
name: multiplier
architectures:
  - name: multiplier
    sources: [multiplier.sv]
    top: multiplier
    clock: clk_i
    parameters:
      WIDTH: 12
      DIGIT: [1, 2, 3, 4, 6]
      BLOCK: [1, 2, 3, 4, 6, 12]
      RESOLVE: [false, true]
      PIPELINE: [false, true]
      CARRY_SAVE: [false, true]
      ONE_HOT: [false, true]
    exclude:
      - {DIGIT: 1, RESOLVE: true}                  # a times one bit is one word already
      - BLOCK == 12 and (RESOLVE or CARRY_SAVE)    # a second slow adder
    bits: 2 * WIDTH
    model: {file: model.py, function: multiply, inputs: [a_i, b_i], outputs: [product_o], start: start_i, done: done_o, operations: 32}
targets:
  - {name: osu018, strategies: [plain]}
constraints: {search: adaptive, budget: 2}         # one mapping, and one round of timing repair
