"""Read one model's part of `results.json`."""


def history(model, key):
    return [generation[key] for generation in model["searches"][0]["history"]]


def facts(model):
    return model["searches"][0]["facts"]
