# SHA-256 and the five SHA-3 finalists, after Huang, "Hardware Evaluation of SHA-3 Candidates" (2011).
x-core: &core
  top: hash_bus
  clock: clk_i
  reset: rst_i
  bits: block_bits
  workloads:
    long: {}  # one block of a message so long that its beginning and end do not matter
    short: {message_bytes: 16}
  model:
    file: hash_driver.py
    driver: drive
    files:
      - [digests.json, sha256.py, blake.py, groestl.py, jh.py, keccak256.py, skein.py]
      - [../aes128/gf256.py, ../blake256/blake256.py, ../keccak/keccak.py]

x-bus: &bus dse:hashes/hash_bus.v.j2

x-variables: &variables {block_bits: 512, header: false, finalises: false, count_interface: false}

x-groestl: &groestl
  <<: *core
  sources: [*bus, dse:hashes/groestl_core.v.j2, dse:hashes/groestl_round.v, dse:hashes/aes_sbox.v.j2]
  helpers: tower_field.py

architectures:
  - <<: *core
    name: sha-256
    description: SHA-256 on a 16-bit bus, one round a cycle
    sources: [*bus, dse:hashes/sha256_core.v.j2]
    helpers: sha256.py
    variables: {<<: *variables, algorithm: sha256, steps: 66}
  - <<: *core
    name: blake-256
    description: BLAKE-256 on a 16-bit bus, half a round a cycle
    sources: [*bus, dse:hashes/blake_core.v.j2, dse:blake256/blake_g.v]
    helpers: ../blake256/blake256.py
    variables: {<<: *variables, algorithm: blake, steps: 30, header: true}
  - <<: *groestl
    name: groestl-256
    description: Groestl-256 on a 16-bit bus, a round of P and Q a cycle, S-boxes as field arithmetic
    variables: &groestl-variables {<<: *variables, algorithm: groestl, steps: 11, finalises: true, sbox: field}
  - <<: *groestl
    name: groestl-256-table
    description: As groestl-256, with S-boxes as tables
    variables: {<<: *groestl-variables, sbox: table}
  - <<: *core
    name: jh-256
    description: JH-256 on a 16-bit bus, one round a cycle
    sources: [*bus, dse:hashes/jh_core.v.j2, dse:hashes/jh_round.v, dse:hashes/jh_sbox.v.j2]
    helpers: jh.py
    variables: {<<: *variables, algorithm: jh, steps: 42}
  - <<: *core
    name: keccak-256
    description: Keccak-256 on a 16-bit bus, one round a cycle
    sources: [*bus, dse:hashes/keccak256_core.v.j2, dse:keccak/keccak_round.v.j2]
    helpers: ../keccak/keccak.py
    variables: {<<: *variables, algorithm: keccak256, steps: 24, block_bits: 1088, lane_bits: 64}
  - <<: *core
    name: skein512-256
    description: Skein-512-256 on a 16-bit bus, four rounds a cycle
    sources: [*bus, dse:hashes/skein_core.v.j2]
    helpers: skein.py
    variables: {<<: *variables, algorithm: skein, steps: 20, header: true, finalises: true}
