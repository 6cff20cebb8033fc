# Larger designs, which show how far the noise of area falls with size. Sweep it, and read seed_area_spread_pct.
name: large
architectures: [mac16, chacha-quarter, sort4, alu32, blake2b-ref, seq-blamka-reg]
targets: [osu018]
constraints: {frequency: 2000 MHz, strategy: fastest, seeds: 4}
power: zero-delay
