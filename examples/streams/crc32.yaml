# A CRC on an AXI-Stream of two widths, checked and measured on known answers. It needs no test bench.
name: crc32
architectures:
  - name: crc32
    sources: [crc32.v]
    top: crc32
    clock: clk
    parameters: {LANES: [1, 4]}
    model: {protocol: axi-stream, vectors: crc32_kat.txt}
    workloads:
      short: {BYTES: 6}
      long: {BYTES: 48}
targets: [osu018]
constraints: {frequency: 100 MHz}
