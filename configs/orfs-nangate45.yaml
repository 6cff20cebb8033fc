# Two designs placed and routed by OpenROAD, beside the quick flow on the same library and clock.
name: orfs-nangate45
architectures: [blake2b-ref, seq-blamka-reg]
reference: blake2b-ref
targets: [nangate45, orfs-nangate45]
constraints: {frequency: 600 MHz}
