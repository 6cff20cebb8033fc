architectures:
  - name: flip-flops
    sources: [delay_line.v, ram16x8.v]
    top: delay_line
    clock: clk
    model: {file: model.py, function: plus_one, inputs: d, outputs: q, latency: 17}
  - name: macro
    base: flip-flops
    macros: {ram16x8: ram16x8.lib}
targets: [osu018]
constraints: {frequency: 100 MHz}
