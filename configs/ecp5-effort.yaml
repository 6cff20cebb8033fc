# What less effort in mapping, placement and routing saves and costs, on the designs of blamka.yaml.
# The targets share their elaboration, so to compare times, run each with --target and an empty cache of its own.
name: ecp5-effort
architectures: [blake2b-ref, seq-blamka-*, comb-blamka-*]
targets:
  - name: usual
    base: ecp5
    strategies: [no-wide-luts]
    custom_strategies:
      no-wide-luts: {synth: -nowidelut}
  - name: draft
    base: ecp5
    strategies: [draft]
    custom_strategies:
      draft:
        synth: -nowidelut
        # ABC9 maps the logic as it is written, and takes 1.2 ns for a wire instead of 0.3.
        before: ["scratchpad -set abc9.script +&if,-W,1200"]
        # Place and route for short wires, then route the most critical connections again.
        nextpnr: --no-tmdriv --tmg-ripup
constraints: {search: adaptive, budget: 1}
