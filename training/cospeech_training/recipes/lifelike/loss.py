"""What the network is trained for: when strokes come, by likelihood, and how they vary, by the energy score.

Squared error is least for the average stroke, which is no stroke at all. The energy score is least when
drawn strokes are spread as real ones are.
"""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
from jax.scipy.special import log_ndtr

from cospeech.clearance import gaps_m
from cospeech.joints import LEFT_ARM, REST_RAD, mirror
from cospeech.kinematics import WRIST_M, left_arm_point
from cospeech.safety import MAX_SPEED_RAD_S
from cospeech_training.recipes.lifelike.network import NOISE_SIZE, Arrays, propose
from cospeech_training.recipes.lifelike.strokes import TARGETS, coming_speeds
from cospeech_training.trainer import masked_mean

_DRAWS = 3
_STROKE_SHARE = 1 / 6  # Of a batch's rows; a few more than people fire in.
_TIMING_WEIGHT = 4.0
_SAFE_GAP_M, _NEARNESS_WEIGHT = 0.02, 30.0
_SAFE_SPEED_SHARE, _HASTE_WEIGHT = 0.8, 2.0
# Running on its own output, the network meets poses that the data lacks. So training displaces the pose,
# and asks each stroke to undo a part of that.
_DISPLACEMENT, _CORRECTION = 0.5, 0.12


@dataclass(frozen=True, eq=False)
class StrokeLoss:
    sizes: Arrays
    input_noise: float

    def __call__(self, weights: Arrays, batch: Arrays, key: jax.Array, training: bool) -> jax.Array:
        heard, state, stroke, fired = (batch[name][:, 0] for name in ("heard", "state", "stroke", "fired"))
        slots = int(len(fired) * _STROKE_SHARE) + 1
        noise, blur, displacement = _normal_draws(key, len(fired), slots, state.shape[1] + heard.shape[2] + 1)
        ahead = (jnp.arange(len(fired)) % 2)[:, None]
        inputs = jnp.hstack([jnp.where(ahead, heard[:, 1], heard[:, 0]), ahead, state])
        if training and self.input_noise:
            inputs += self.input_noise * self.sizes["input_deviation"] * blur
        urge = propose(weights, self.sizes, inputs, noise[: len(fired)])[0]
        timing = -log_ndtr(jnp.where(fired, urge, -urge)).mean()

        chosen = jnp.nonzero(fired, size=slots, fill_value=0)[0]
        known = ~jnp.isnan(stroke[chosen]) & (jnp.arange(slots) < fired.sum())[:, None]
        displacement *= training * _DISPLACEMENT * self.sizes["stroke_rad"]
        first_target = heard.shape[2] + 1
        inputs = inputs[chosen].at[:, first_target : first_target + len(REST_RAD)].add(displacement)
        shape_noise = noise[len(fired) :].reshape(_DRAWS, slots, NOISE_SIZE)
        drawn = propose(weights, self.sizes, inputs, shape_noise)[1]
        real = jnp.nan_to_num(stroke[chosen]) - _CORRECTION * displacement
        pose = REST_RAD + state[chosen, TARGETS] + displacement
        drawn, real = drawn * known, real * known
        shape = self._energy_score(pose, drawn, real) + _danger(pose, state[chosen], drawn)
        return _TIMING_WEIGHT * timing + masked_mean(shape.mean(axis=0), known.any(axis=1))

    def _energy_score(self, pose: jax.Array, drawn: jax.Array, real: jax.Array) -> jax.Array:
        views = zip(self._views(pose, drawn), self._views(pose, real), strict=True)
        scores = [
            _length(ours - theirs) - _length(ours - jnp.roll(ours, 1, axis=0)) / 2 for ours, theirs in views
        ]
        return jnp.stack(scores).sum(axis=0)

    def _views(self, pose: jax.Array, stroke: jax.Array) -> list[jax.Array]:
        """A stroke by joint, by wrist, and by log size in each limb, which tells still from nearly so."""
        wrists = 20 * (_wrists_m(pose + stroke) - _wrists_m(pose))
        return [
            0.35 * stroke / self.sizes["stroke_rad"],
            wrists.reshape(*wrists.shape[:-2], 6),
            0.7 * jnp.log(_length(wrists) + 0.1),
            0.3 * jnp.log(_length(10 * stroke[..., :2]) + 0.1)[..., None],
        ]


def _danger(pose: jax.Array, state: jax.Array, stroke: jax.Array) -> jax.Array:
    """A penalty on strokes that the safety stage would have to alter: too near the body, or too fast."""
    gaps = jnp.stack(gaps_m(jnp.moveaxis(pose + stroke, -1, 0), jnp))
    from_state, from_stroke = coming_speeds()
    speeds = jnp.einsum("ri,sij->srj", state, from_state)[:, None] + jnp.einsum(
        "dri,sij->sdrj", stroke, from_stroke
    )
    haste = jnp.maximum(jnp.abs(speeds).max(axis=0) / MAX_SPEED_RAD_S - _SAFE_SPEED_SHARE, 0).sum(axis=-1)
    return _NEARNESS_WEIGHT * jnp.maximum(_SAFE_GAP_M - gaps, 0).sum(axis=0) + _HASTE_WEIGHT * haste


def _normal_draws(key: jax.Array, rows: int, slots: int, input_size: int) -> list[jax.Array]:
    shapes = [(rows + _DRAWS * slots, NOISE_SIZE), (rows, input_size), (slots, len(REST_RAD))]
    return [
        jax.random.normal(part, shape) for part, shape in zip(jax.random.split(key, 3), shapes, strict=True)
    ]


def _wrists_m(poses: jax.Array) -> jax.Array:
    arms = jnp.stack([poses[..., LEFT_ARM], mirror(poses)[..., LEFT_ARM]], axis=-2)  # type: ignore[arg-type]
    return jnp.stack(left_arm_point(list(jnp.moveaxis(arms, -1, 0)[:5]), *WRIST_M, jnp), axis=-1)


def _length(vectors: jax.Array) -> jax.Array:
    return jnp.sqrt((vectors**2).sum(axis=-1) + 1e-6)
