def drive(bench, rng, *, WIDTH):
    total = 0
    for _ in range(64):
        d = rng.getrandbits(WIDTH)
        bench.expect(bench.step(d=d)["q"], total, "q")
        total = (total + d) % 2**WIDTH
    return {"cycles": 1}
