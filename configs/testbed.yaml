# Farahmand's twelve cores at his bus widths, loading while they hash:
#   dse testbed --config configs/testbed.yaml --find-fmax
name: testbed
architectures:
  - blake-256-wide
  - {name: cubehash-256, variables: &wide {bus_bits: 64, overlap: true}}
  - {name: echo-256, variables: *wide}
  - {name: fugue-256, variables: &narrow {bus_bits: 32, overlap: true}}
  - groestl-256-wide
  - {name: hamsi-256, variables: *narrow}
  - jh-256-wide
  - keccak-256-wide
  - {name: luffa-256, variables: *wide}
  - {name: shabal-256, variables: *wide}
  - {name: shavite-3-256, variables: *wide}
  - skein512-256-wide
targets:
  - {name: osu018, strategies: [plain]}
