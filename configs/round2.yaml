# The eight round-2 hash cores at Farahmand's bus widths, loading while they hash. One trial each.
name: round2
architectures:
  - {name: bmw-256, variables: &wide {bus_bits: 64, overlap: true}, workloads: {}}
  - {name: cubehash-256, variables: *wide, workloads: {}}
  - {name: echo-256, variables: *wide, workloads: {}}
  - {name: fugue-256, variables: &narrow {bus_bits: 32, overlap: true}, workloads: {}}
  - {name: hamsi-256, variables: *narrow, workloads: {}}
  - {name: luffa-256, variables: *wide, workloads: {}}
  - {name: shabal-256, variables: *wide, workloads: {}}
  - {name: shavite-3-256, variables: *wide, workloads: {}}
targets:
  - {name: osu018, strategies: [plain]}
  - name: ecp5
    strategies: [no-wide-luts]
    custom_strategies: {no-wide-luts: {synth: -nowidelut}}
constraints: {search: adaptive, budget: 1}
timeout: 20 min
