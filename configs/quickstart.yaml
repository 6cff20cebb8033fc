# Three designs on an ASIC library and an FPGA, in a few minutes.
name: quickstart
architectures: [blake2b-ref, seq-blamka-csa3, seq-blamka-reg]
reference: blake2b-ref
targets:
  - {name: osu018, optional: true}
  - {name: ecp5, constraints: {search: adaptive, budget: 1}}
constraints: {search: adaptive}
