# The testbed itself, around Hamsi-256, as a design with two clocks. It needs `pip install cocotb cocotbext-axi`.
name: testbed-axi
architectures:
  - name: testbed-hamsi-256
    sources: [dse:testbed/hash_testbed.v.j2, dse:testbed/*.v, dse:round2/wide_bus.v.j2, dse:round2/hamsi_core.v.j2]
    helpers: ../designs/round2/hamsi.py
    top: hash_testbed
    clocks: [core_clk, {port: aclk, frequency: 100 MHz}]
    variables:
      {core_top: wide_bus, digest_bytes: 32, bus_bits: 32, overlap: true, count_interface: false, algorithm: hamsi,
       block_bits: 32, steps: 3, header: false, rereads_block: false, finalises: true, final_steps: 6}
    testbench: {cocotb: ../designs/testbed/axi_checks.py, files: [../designs/round2/hamsi.py]}
targets:
  - {name: osu018, strategies: [plain]}
constraints: {frequency: 100 MHz}
