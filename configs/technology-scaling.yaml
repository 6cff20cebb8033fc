# Huang's six hash cores at their smallest and fastest, on a 180 nm and a 45 nm library.
name: technology-scaling
architectures: [sha-256, blake-256, groestl-256, jh-256, keccak-256, skein512-256]
reference: sha-256
targets:
  - {name: osu018, strategies: [plain, area]}
  - {name: nangate45, strategies: [plain, area]}
constraints: {design_points: [MinArea, MaxSpeed], budget: 1}
power_clock: 25 MHz
timeout: 20 min
