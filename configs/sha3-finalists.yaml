# Huang's SHA-3 finalists and SHA-256 at four design points, with power at 25 MHz.
name: sha3-finalists
architectures: [sha-256, blake-256, groestl-256, jh-256, keccak-256, skein512-256]
reference: sha-256
targets:
  - {name: osu018, strategies: [plain, area]}
  - name: ecp5
    strategies: [no-wide-luts]
    custom_strategies: {no-wide-luts: {synth: -nowidelut}}
    constraints: {search: adaptive, budget: 1}
constraints: {design_points: all, budget: 1}
power_clock: 25 MHz
timeout: 20 min
