# What `make nightly` watches: the sequential BlaMka templates, the Dadda tree and the carry-save adder, on both flows.
# A fixed clock and strategy keep a change in the search from hiding a change in a design.
name: nightly
architectures: [blake2b-ref, seq-blamka-reg]
reference: blake2b-ref
targets:
  - {name: osu018, constraints: {frequency: 100 MHz}}
  - {name: ecp5, constraints: {frequency: 50 MHz, strategy: default, seeds: 2}}
