import numpy as np
import pytest

from evoframe.api import Candidate, Space
from evoframe.search.cuts import cut
from evoframe_plugins import crossovers, initializers, mutations, selections, survivals

SPACE = Space(6, 8, 2, "softmax", ("tanh", "relu"), (0, 0, 1, 2, 3, 4), (False, True, *[False] * 4), 0.01, 0.1)
EMPTY = SPACE.empty()
FULL = EMPTY.replace(connections=SPACE.allowed, activations=("relu",) * 8)
SEEDS = range(30)
BY_COST = [selections.Tournament, selections.Roulette, selections.Rank]


def generators():
    return map(np.random.default_rng, SEEDS)


def one_layer(units=4):
    connections = np.zeros_like(SPACE.allowed)
    connections[:units, :6] = connections[8:, 6 : 6 + units] = True
    return EMPTY.replace(connections=connections)


def candidate(birth, error, connections=0):
    mask = np.zeros_like(SPACE.allowed)
    mask[8, :connections] = True
    return Candidate(EMPTY.replace(connections=mask), error, error, birth)


def births(candidates):
    return [candidate.id for candidate in candidates]


@pytest.mark.parametrize("selection", BY_COST)
@pytest.mark.parametrize(
    "costs", [[1, 2, 3], [-3, -2, -1], [-1, 0, np.inf], [0, 5, np.nan], [-1e308, 0, 1e308]], ids=str
)
def test_every_selection_favours_lower_costs(selection, costs):
    chosen = selection().select(np.array(costs[::-1], float), 3000, np.random.default_rng(0))
    worst, middle, best = np.bincount(chosen, minlength=3)
    assert best > middle > worst


@pytest.mark.parametrize("selection", BY_COST)
@pytest.mark.parametrize("cost", [0, -1, np.inf, np.nan])
def test_equal_costs_have_equal_chances(selection, cost):
    chosen = selection().select(np.full(3, cost, float), 3000, np.random.default_rng(0))
    assert np.bincount(chosen, minlength=3).min() > 900


def test_lexicase_breeds_the_specialists_and_not_the_best_on_average():
    errors = [[0, 9, 9], [9, 0, 9], [9, 9, 0], [5, 5, 5], [np.inf] * 3, *[[9, 9, 9]] * 4]
    rivals = [Candidate(EMPTY, np.mean(e), np.mean(e), n, _row_errors=np.array(e).copy) for n, e in enumerate(errors)]
    chosen = selections.Lexicase().choose(rivals, 300, np.random.default_rng(0))
    assert set(chosen) == {0, 1, 2}


@pytest.mark.parametrize(("crossover", "cuts"), [(crossovers.OnePoint, 1), (crossovers.TwoPoint, 2)])
def test_point_crossovers_cut_the_string_of_connections(crossover, cuts):
    for rng in generators():
        string = crossover(rate=1).cross(EMPTY, FULL, rng).connections[SPACE.allowed]
        assert np.count_nonzero(np.diff(string)) == cuts


def test_uniform_crossover_takes_half_from_each_parent():
    taken = [crossovers.Uniform(rate=1).cross(EMPTY, FULL, rng).connections[SPACE.allowed] for rng in generators()]
    assert np.mean(taken) == pytest.approx(0.5, abs=0.03)


def test_unit_crossover_takes_units_whole():
    for rng in generators():
        child = crossovers.Unit(rate=1).cross(EMPTY, FULL, rng)
        from_full = child.connections.any(1)
        np.testing.assert_array_equal(child.connections, SPACE.allowed & from_full[:, None])
        assert [name == "relu" for name in child.activations] == from_full[:8].tolist()


@pytest.mark.parametrize(
    ("mutation", "measure", "direction"),
    [
        (mutations.Grow, lambda genome: genome.topology.connections, 1),
        (mutations.AddUnit, lambda genome: genome.topology.hidden, 1),
        (mutations.RemoveUnit, lambda genome: genome.topology.hidden, -1),
        (mutations.DropInput, lambda genome: genome.connections[:, :6].any(0).sum(), -1),
        (mutations.Prune, lambda genome: genome.topology.connections, -1),
        (mutations.ChangeActivation, lambda genome: genome.topology.activations.count("relu"), 1),
        (mutations.Flip, lambda genome: (genome.connections != one_layer().connections).sum(), 1),
        (mutations.ChangeSettings, lambda genome: abs(genome.learning_rate - 0.01), 1),
    ],
)
def test_each_mutation_does_what_it_says_at_its_rate(mutation, measure, direction):
    genome = one_layer()
    for rng in generators():
        assert np.sign(measure(mutation(rate=1).mutate(genome, rng)) - measure(genome)) == direction
        assert mutation(rate=0).mutate(genome, rng) is genome


@pytest.mark.parametrize(
    ("mutation", "weak"),
    [(mutations.Prune, np.s_[1, 3]), (mutations.DropInput, np.s_[:, 2]), (mutations.RemoveUnit, np.s_[:, 7])],
)
def test_cuts_follow_the_trained_weights(mutation, weak):
    strengths = np.ones(SPACE.allowed.shape)
    strengths[weak] = 0.01
    for rng in generators():
        assert not mutation(rate=1).mutate(one_layer().replace(strengths=strengths), rng).connections[weak].any()


def test_initializers():
    for rng in generators():
        assert initializers.Minimal().create(SPACE, rng).topology.hidden == 0
        assert initializers.Random(density=1).create(SPACE, rng).connections.sum() == SPACE.allowed.sum()
        assert not initializers.Layered(layers=1).create(SPACE, rng).connections[:8, 6:].any()
    assert len({initializers.Layered().create(SPACE, rng).topology.hidden for rng in generators()}) > 3


def test_the_dense_initializer_mixes_the_activations_and_tries_a_single_layer():
    dense, rng = initializers.Dense(), np.random.default_rng(0)
    first, second, single = (dense.create(SPACE, rng).topology for _ in range(3))
    assert first.activations == second.activations == ("tanh", "relu") * 3
    assert single.mask[:3].tolist() == [[True] * 6 + [False] * 3] * 3
    assert single.mask[3:].all()


def test_generational_survival_keeps_an_elite_and_plus_the_best_of_all():
    parents, children = [candidate(0, 0.1), candidate(1, 0.2)], [candidate(2, 0.9), candidate(3, 0.3)]
    assert births(survivals.Generational(elite=0).survive(parents, children, 2)) == [3, 2]
    assert births(survivals.Generational().survive(parents, children, 2)) == [0, 3]
    assert births(survivals.Plus().survive(parents, [*children, parents[0]], 3)) == [0, 1, 3]


def test_nsga2_keeps_the_front_and_first_its_ends():
    front = [candidate(0, 0.9, 0), candidate(1, 0.5, 2), candidate(2, 0.1, 6)]
    behind = [candidate(3, 0.2, 6), candidate(4, np.inf, 0)]
    assert births(survivals.Nsga2().survive(behind, front, 5)) == [2, 0, 1, 3, 4]


@pytest.mark.parametrize("most", [2, 3, 10, 40, 1000])
def test_capping_cuts_to_the_cap_but_not_far_below(most):
    size = cut(FULL, most, np.random.default_rng(0)).topology.connections
    assert min(most, FULL.topology.connections) / 3 <= size <= most


def test_capping_a_trained_genome_cuts_its_weakest_connection():
    strengths = np.ones(FULL.connections.shape)
    strengths[-1, 0] = 0.1
    smaller = cut(FULL.replace(strengths=strengths), FULL.topology.connections - 1, np.random.default_rng(0))
    assert np.argwhere(smaller.connections != FULL.connections).tolist() == [[len(strengths) - 1, 0]]


def test_a_genome_is_immutable_and_stays_feed_forward():
    with pytest.raises(ValueError, match="read-only"):
        FULL.connections[0, 0] = False
    with pytest.raises(ValueError, match="feed-forward"):
        FULL.replace(connections=np.ones_like(SPACE.allowed))


def test_dead_units_stay_in_the_genome_but_not_in_its_key():
    connections = one_layer().connections.copy()
    connections[7, :8] = True
    assert one_layer().replace(connections=connections).key == one_layer().key
