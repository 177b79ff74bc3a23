"""The filter, the mixture and the network against closed forms, particles and differences."""

import itertools

import numpy as np
import pytest

from drift_explorer.arrays import take_rows
from drift_explorer.studies.controller import actions, mixture, network, world
from drift_explorer.studies.controller.decision import Branching, Moment
from drift_explorer.studies.controller.features import Features, seen_in
from drift_explorer.studies.controller.reference import BeliefGrid
from drift_explorer.studies.controller.roots import Sampler
from drift_explorer.studies.controller.settings import ControllerSettings, SampleSize

GRID = BeliefGrid()


def step(shape=world.LINEAR, persistence=1.0, gain=1.0, count=1):
    values = (persistence, 0.1, gain, shape, 0.3 if shape == world.LINEAR else 1.0, 0.1, 0.0, False)
    return world.Dynamics(*(np.full(count, value) for value in values))


def gaussian(mean, variance):
    return mixture.of(*np.array([1.0, mean, variance]).reshape(3, 1, 1))


def kalman(mean, variance, observed, noise=0.1):
    gain = 0.3 * variance / (0.09 * variance + noise)
    return mean + gain * (observed - 0.3 * mean), (1 - 0.3 * gain) * variance


@pytest.fixture(scope="module")
def state():
    sampler = Sampler(ControllerSettings(), 0)
    roots = sampler.roots("test", sampler.world, [SampleSize(24, 24)], "branch")
    futures = sampler.futures("test", sampler.world, roots, 1, 1)
    moment = futures.moments[0]
    return futures.belief, moment._replace(exact=moment.exact.astype(float))


def decision(belief, moment, grid=GRID):
    return Branching(grid, 5e-6, belief, moment)


@pytest.mark.parametrize("persistence", [1.0, 0.9])
def test_the_grid_and_one_gaussian_follow_kalman(persistence):
    mean, variance, probe = 0.5, 0.4, step(persistence=persistence)
    belief = gaussian(mean, variance)
    exact = BeliefGrid(floor=0).masses(belief)
    for observed in np.random.default_rng(0).normal(0, 0.4, (12, 1)):
        mean, variance = kalman(persistence * mean, persistence**2 * variance + 0.1, observed[0])
        exact, _ = GRID.filter_step(exact, probe, observed)
        predicted = mixture.predicted(belief, probe.persistence, probe.process_noise)
        (belief,) = actions.outcomes([actions.GAUSSIAN], predicted, probe, observed)
        on_grid = exact[0] @ GRID.points, exact[0] @ (GRID.points - mean) ** 2
        assert on_grid == pytest.approx((mean, variance), abs=1e-9)
        assert np.ravel(mixture.moments(belief)) == pytest.approx([mean, variance], abs=5e-3)


@pytest.mark.parametrize(("action", "trust"), [(1, 1), (2, 0.5), (3, 0.75), (4, 1), (5, 1)])
def test_each_action_is_one_tempered_kalman_step(action, trust):
    (belief,) = actions.outcomes([action], gaussian(0.2, 1), step(), np.array([0.4]))
    assert np.ravel(mixture.moments(belief)) == pytest.approx(
        kalman(0.2, 1, 0.4, 0.1 / trust), abs=2e-2
    )


@pytest.mark.parametrize("family", range(6))
def test_the_grid_matches_particles(family):
    random, count = np.random.default_rng(0), 1_500_000
    setting = world.World(0.1, 0.1, 0.1, 1, 0.9, (family,))
    episode, prior = world.draw_episodes(setting, 1, random)
    slot = random.choice(5, count, p=prior[0, 0])
    particles = random.normal(prior[0, 1, slot], np.sqrt(prior[0, 2, slot]))
    exact, logs = GRID.masses(prior), np.zeros(count)
    for time in range(1, 7):
        now = world.draw_step(setting, episode, np.array([time]), random)
        particles = random.normal(now.persistence * particles, 0.1**0.5)
        shape = {world.SINE: np.sin, world.TANH: np.tanh}.get(now.shape[0], np.asarray)
        signal = now.gain * shape(now.frequency * particles)
        observed = random.normal(signal[:1], 0.1**0.5)
        logs -= (observed - signal) ** 2 / 0.2
        exact, _ = GRID.filter_step(exact, now, observed)
    weights = np.exp(logs - logs.max())
    weights /= weights.sum()
    theirs, _ = np.histogram(particles, np.append(GRID.points - 0.05, 24.05), weights=weights)
    assert 1 / (weights**2).sum() > 5_000
    assert np.abs(exact[0].cumsum() - theirs.cumsum()).max() < 2e-2


def test_the_divergence_of_two_gaussians():
    grid, p, q = BeliefGrid(floor=0), gaussian(0.3, 0.8), gaussian(-0.5, 1.7)
    found = grid.cross_entropy(grid.masses(p), q) - grid.cross_entropy(grid.masses(p), p)
    assert found[0] == pytest.approx((np.log(1.7 / 0.8) + (0.8 + 0.64) / 1.7 - 1) / 2, abs=1e-9)


def test_reducing_keeps_the_moments(state):
    for keep in (1, 3):
        np.testing.assert_allclose(
            mixture.moments(mixture.merge_down(state[0], keep)),
            mixture.moments(state[0]),
            atol=1e-10,
        )


@pytest.mark.parametrize("keep", [1, 3, 5])
def test_reducing_merges_as_a_plain_loop_does(keep):
    def merged(left, right):
        weight = left[0] + right[0]
        mean = (left[0] * left[1] + right[0] * right[1]) / weight
        return weight, mean, sum(w * (v + (m - mean) ** 2) for w, m, v in (left, right)) / weight

    def size(part):
        return part[0] * np.log(part[2])

    components = np.random.default_rng(0).uniform(0.1, 4, (20, 3, 25))
    for ours, state in zip(mixture.merge_down(components, keep), components, strict=True):
        parts = sorted(map(tuple, state.T), key=lambda part: part[1])
        while len(parts) > keep:
            rises = [size(merged(a, b)) - size(a) - size(b) for a, b in itertools.pairwise(parts)]
            at = np.argmin(rises)
            parts[at : at + 2] = [merged(*parts[at : at + 2])]
        np.testing.assert_allclose(ours.T, parts, atol=1e-10)


def test_an_empty_observation_keeps_the_moments(state):
    belief = state[0]
    for after in actions.outcomes(
        list(range(6)), belief, step(world.SINE, gain=0.0, count=24), np.ones(24)
    ):
        np.testing.assert_allclose(mixture.moments(after), mixture.moments(belief), atol=2e-3)


def test_the_order_of_slots_changes_nothing(state):
    belief, moment = state
    usual, turned = decision(belief, moment), decision(belief[..., [3, 0, 4, 2, 1]], moment)
    parameters = network.initial_parameters(12, np.random.default_rng(0))
    np.testing.assert_allclose(turned.costs, usual.costs, atol=1e-8)
    np.testing.assert_allclose(
        *(network.values(parameters, seen_in(each)) for each in (usual, turned)), atol=1e-5
    )


def test_a_batch_equals_its_states_singly(state):
    belief, moment = state
    singly = [
        decision(belief[row : row + 1], take_rows(moment, slice(row, row + 1))).costs
        for row in range(24)
    ]
    np.testing.assert_allclose(np.vstack(singly), decision(belief, moment).costs, atol=1e-10)


def test_the_gradient_equals_central_differences(state):
    random = np.random.default_rng(0)
    seen = Features(*(part.astype(float) for part in seen_in(decision(*state))))
    parameters, targets = random.normal(0, 0.2, 6_662), random.normal(size=(24, 6))
    assert len(network.initial_parameters(12, random)) == 6_662
    slope = network.gradient(parameters, seen, targets)
    for index in random.choice(6_662, 150):
        nudge = 1e-5 * (np.arange(6_662) == index)
        up, down = (
            np.mean((network.values(parameters + way, seen) - targets) ** 2)
            for way in (nudge, -nudge)
        )
        assert slope[index] == pytest.approx((up - down) / 2e-5, abs=1e-7)


@pytest.mark.parametrize("grid", [GRID, BeliefGrid(precision=np.float32)])
def test_costs_hold_on_a_finer_grid(state, grid):
    belief, moment = state

    def costs(grid):
        exact = grid.filter_step(grid.masses(belief), moment.step, moment.observed)
        return decision(belief, Moment(moment.step, moment.observed, *exact), grid).costs

    np.testing.assert_allclose(costs(grid), costs(BeliefGrid(per_unit=40)), atol=2e-3)


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_a_wild_observation_leaves_sound_mixtures(state, precision):
    wild = np.full(24, 50.0)
    beliefs = np.array(actions.outcomes(list(range(6)), state[0], state[1].step, wild, precision))
    assert np.isfinite(beliefs).all()
    assert (beliefs[:, :, 2] > 0).all()


def test_no_mass_reaches_the_edge(state):
    assert state[1].exact[:, np.abs(GRID.points) > 23].sum(axis=1).max() < 1e-6


def test_the_controller_cannot_read_the_grid(state):
    belief, moment = state
    blind = decision(belief, moment._replace(exact=None, entropy=None), grid=None)
    for ours, theirs in zip(seen_in(blind), seen_in(decision(belief, moment)), strict=True):
        np.testing.assert_array_equal(ours, theirs)
