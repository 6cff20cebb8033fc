# Rossetti's ten architectures of the BlaMka G function, on an ASIC library and an FPGA.
# Each runs once, with a strategy that keeps its structure. For the most that one can do, use `dse fmax`.
name: blamka
architectures: [blake2b-ref, seq-blamka-*, comb-blamka-*]
reference: blake2b-ref
targets:
  - {name: osu018, strategies: [lean]}
  - name: ecp5
    strategies: [no-wide-luts]
    custom_strategies:
      no-wide-luts: {synth: -nowidelut}  # wide LUTs make the combinational designs large, and twice as slow to route
constraints: {search: adaptive, budget: 1}
