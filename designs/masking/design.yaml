# Masked AND gadgets, alone and in Keccak's S-box. `order` gives order + 1 shares, and `gadget` is one of:
#   isw   Ishai, Sahai and Wagner, "Private Circuits: Securing Hardware against Probing Attacks" (CRYPTO 2003)
#   dom   Gross, Mangard and Korak, "Domain-Oriented Masking" (TIS 2016), for independent inputs
#   hpc2  Cassiers, Gregoire, Levi and Standaert, "Hardware Private Circuits" (IEEE Trans. Computers, 2021)
architectures:
  - name: masked-and
    description: AND of two masked bits, by an ISW, DOM or HPC2 gadget
    sources: dse:masking/masked_and.v.j2
    top: masked_and
    clock: clk_i
    variables: &default {gadget: dom, order: 1}
    bits: 1
    masking:
      secrets: {a: {port: a_i, shares: order + 1}, b: {port: b_i, shares: order + 1}}
      random: "random_i[0 +: order * (order + 1) // 2]"
      outputs: {c: {port: c_o, shares: order + 1}}
    model: {file: model.py, function: masked_and, inputs: [a, b], outputs: c, latency: &latency 2 if gadget == 'hpc2' else 1}
  - name: masked-chi
    description: Keccak's S-box on a masked row of five bits, from ISW, DOM or HPC2 gadgets
    sources: dse:masking/masked_chi.v.j2
    top: masked_chi
    clock: clk_i
    variables: *default
    bits: 5
    masking:
      secrets: {x: {port: x_i, shares: order + 1}}
      random: "random_i[0 +: 5 * order * (order + 1) // 2]"
      outputs: {y: {port: y_o, shares: order + 1}}
    model: {file: model.py, function: chi, inputs: x, outputs: y, latency: *latency}
