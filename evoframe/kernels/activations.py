"""The activations, and their slopes, for one vector of sums."""

import numpy as np

from evoframe.kernels.jit import inlined
from evoframe.kernels.lanes import (
    NEGLIGIBLE,
    WIDTH,
    Lanes,
    exp,
    flush,
    fma,
    if_less,
    load,
    maximum,
    minimum,
    splat,
    store,
)

# Before SINE, a slope follows from the value. From there on, it is kept for the backward pass.
# CURVE + n is the graph's curve n.
TANH, SIGMOID, RELU, LINEAR, SOFTMAX, LOGISTIC, SINE, GAUSSIAN, SQUARE, ABS, CURVE = range(11)
LARGEST_SUM = 1e4  # of a sine, a square or a curve. Beyond it, a phase is lost and nested squares overflow.
ROUNDER = 12582912.0  # Adding 1.5 * 2**23 leaves no bit for a fraction.


@inlined
def activate(activation: int, x: Lanes, curves: np.ndarray, values: np.ndarray, slopes: np.ndarray, at: int) -> None:
    if activation < SINE:
        store(values, at, _plain(activation, x))
    elif activation < CURVE:
        value, slope = _with_slope(activation, x)
        store(values, at, value)
        store(slopes, at, slope)
    else:
        store(values, at, _within(LARGEST_SUM, x))
        _follow_curve(curves, activation - CURVE, values, slopes, at)


@inlined
def through(activation: int, delta: Lanes, values: np.ndarray, slopes: np.ndarray, at: int) -> Lanes:
    """Carry `delta` back through the activation."""
    value = load(values, at)
    if activation == TANH:
        delta = delta * (splat(1.0) - value * value)
    elif activation == SIGMOID:
        delta = delta * (value - value * value)
    elif activation == RELU:
        delta = if_less(splat(0.0), value, delta, splat(0.0))
    elif activation >= SINE:
        delta = delta * load(slopes, at)
    return flush(delta)


@inlined
def _plain(activation: int, x: Lanes) -> Lanes:
    if activation == LINEAR:
        return x
    if activation == RELU:
        return maximum(splat(0.0), x)
    if activation in (SIGMOID, LOGISTIC):
        return splat(1.0) / (splat(1.0) + exp(_within(30.0, splat(0.0) - x)))
    return _tanh(x)


@inlined
def _with_slope(activation: int, x: Lanes) -> tuple[Lanes, Lanes]:
    if activation == ABS:
        sign = if_less(x, splat(0.0), splat(-1.0), splat(1.0))
        return x * sign, sign
    x = flush(_within(LARGEST_SUM, x))
    if activation == SQUARE:
        return flush(x * x), x + x
    if activation == GAUSSIAN:
        value = exp(maximum(splat(-30.0), splat(0.0) - x * x))
        return value, flush(splat(-2.0) * x * value)
    return _sine_and_cosine(x)


@inlined
def _within(limit: float, x: Lanes) -> Lanes:
    return minimum(splat(limit), maximum(splat(-limit), x))


@inlined
def _tanh(x: Lanes) -> Lanes:
    """Within 2e-6: the minimax ratio of two cubics in x * x on [-7, 7]. It takes a third fewer steps than `exp`."""
    x, one = _within(7.0, x), splat(1.0)
    square = fma(x, x, splat(NEGLIGIBLE))
    above = fma(fma(splat(3.99374455e-6), square, splat(2.29267541e-3)), square, splat(0.123217059))
    below = fma(fma(splat(1.43936769e-4), square, splat(2.11498826e-2)), square, splat(0.456543681))
    return x * fma(above, square, one) / fma(below, square, one)


@inlined
def _sine_and_cosine(x: Lanes) -> tuple[Lanes, Lanes]:
    """Within 2e-6: polynomials on [-pi, pi]. 2 pi is taken off in two parts, of which the first multiplies exactly."""
    turns = fma(x, splat(0.159154943), splat(ROUNDER)) - splat(ROUNDER)
    x = fma(turns, splat(-1.93530718e-3), fma(turns, splat(-6.28125), x))
    square, sine, cosine = fma(x, x, splat(NEGLIGIBLE)), splat(-2.05221096e-8), splat(-2.20412854e-7)
    for coefficient in (2.70442507e-6, -1.98138003e-4, 8.33266059e-3, -0.166666088, 1.0):
        sine = fma(sine, square, splat(coefficient))
    for coefficient in (2.42220325e-5, -1.38607283e-3, 4.16606382e-2, -0.499995771, 1.0):
        cosine = fma(cosine, square, splat(coefficient))
    return x * sine, cosine


@inlined
def _follow_curve(curves: np.ndarray, curve: int, values: np.ndarray, slopes: np.ndarray, at: int) -> None:
    """`curves[curve]` holds the segments in a unit of the sum, and then the heights at their ends."""
    density, segments = curves[curve, 0], np.float32(curves.shape[1] - 2)
    middle, last = segments / np.float32(2), segments - np.float32(1)
    for lane in range(np.uint64(at), np.uint64(at + WIDTH)):
        place = values[lane] * density
        # Written so that NaN, too, lands on a segment.
        start = np.floor(place) + middle if place > -middle else np.float32(0)
        start = start if start < last else last
        segment = np.uint64(np.int32(start))
        left = curves[curve, segment + np.uint64(1)]
        rise = curves[curve, segment + np.uint64(2)] - left
        values[lane], slopes[lane] = left + (place - (start - middle)) * rise, rise * density
