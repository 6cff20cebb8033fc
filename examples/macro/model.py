def plus_one(d):
    return (d + 1) % 256
