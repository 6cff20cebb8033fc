# Masked AND gadgets, and Keccak's S-box built from them, at orders 0 to 2. `dse tvla` gives the verdicts.
# At order 0 every gadget is a plain AND, so one stands for all.
name: masking
architectures:
  - &swept
    name: masked-and
    variables: {gadget: [isw, dom, hpc2], order: [0, 1, 2]}
    exclude: order == 0 and gadget != 'dom'
  - {<<: *swept, name: masked-chi}
targets: [osu018]
constraints: {frequency: 200 MHz}
