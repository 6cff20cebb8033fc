# The designs of `dse benchmark search`. The last six were not used to tune the strategies or when the search stops.
name: search-benchmark
architectures:
  - blake2b-ref
  - crc32
  - mac16
  - sort4
  - alu32
  - chacha-quarter
  - {name: dadda-10, base: dadda_multiplier, variables: {width: 10}}
  - {name: array-8, base: carry_save_multiplier, variables: {width: 8}}
  - name: keccak-f100
    base: keccak-f400-x1
    variables: {lane_bits: 4}
    model: &any_width  # without the known answers of Keccak-f[400]
      {file: ../designs/keccak/keccak.py, function: permute, inputs: state_i, outputs: state_o, start: start_i, ready: ready_o, done: done_o}
  - {name: base16-12, base: basic_base16_multiplier, variables: {width: 12}}
  - {name: csa-9, base: parallel_csa_multiplier, variables: {width: 9}}
  - {name: keccak-f50-x2, base: keccak-f400-x2, variables: {lane_bits: 2}, model: *any_width}
  - {name: ripple-7, base: ripple_carry_multiplier, variables: {width: 7}}
  - {name: base2-11, base: basic_base2_multiplier, variables: {width: 11}}
  - {name: keccak-f50-ppl2, base: keccak-f400-ppl2, variables: {lane_bits: 2}, model: *any_width}
targets:
  # Without the refinements that aim at area, which would only cost Minerva time.
  - {name: osu018, strategies: [default, lean, fastest, balanced, plain, sklansky, booth, fanout-6, remap, area]}
  # Without `for-clock`, which aims at area, and would cost Minerva a synthesis for each of its clocks.
  - {name: ecp5, strategies: [default, abc-flow3, narrow-luts, abc-flow2, booth, timing-weight, ripup, static-placer]}
constraints:
  minerva: {range: [20 MHz, 500 MHz], n: 16, r: 12}
