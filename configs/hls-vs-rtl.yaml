# Four hash functions as RTL and as C, after chapter 2 of Farahmand's thesis. The C needs Bambu.
name: hls-vs-rtl
architectures:
  - {name: luffa-256, variables: &wide {bus_bits: 64, overlap: true}, workloads: {}}
  - {name: cubehash-256, variables: *wide, workloads: {}}
  - {name: bmw-256, variables: *wide, workloads: {}}
  - {name: echo-256, variables: *wide, workloads: {}}
  - {name: "*-256-hls", variables: *wide, workloads: {}}
targets:
  - {name: osu018, strategies: [plain]}
constraints: {search: adaptive, budget: 1}
