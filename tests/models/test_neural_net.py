import numpy as np
import pytest
from scipy.optimize import approx_fprime

from cpgdash.errors import Cancelled
from cpgdash.models import MODELS, neural_net
from cpgdash.models.neural_net import NeuralNetSettings, outputs, train_layers
from cpgdash.training import Training
from tests.models.studies import context, shifted_classes


def numerical_gradients(layers, inputs, targets):
    def half_squared_error(flat, index):
        changed = [flat.reshape(layer.shape) if number == index else layer for number, layer in enumerate(layers)]
        return ((outputs(inputs, changed) - targets) ** 2).sum() / 2

    return [
        approx_fprime(layer.ravel(), half_squared_error, 1e-7, index).reshape(layer.shape)
        for index, layer in enumerate(layers)
    ]


@pytest.mark.parametrize(("cpgs", "hidden", "classes"), [(1, 1, 2), (5, 4, 3), (4, 16, 16), (3, 21, 18)])
def test_steps_follow_the_numerical_gradient_with_momentum(cpgs, hidden, classes):
    rng = np.random.default_rng(0)
    inputs, targets = rng.uniform(-1, 1, (3, cpgs)), np.eye(classes)[[0, 1, 0]]
    layers = [rng.normal(size=(cpgs + 1, hidden)), rng.normal(size=(hidden + 1, classes))]
    trained, loss = train_layers(inputs, targets, layers, NeuralNetSettings(epochs=2), context())

    steps, squares = [0, 0], []
    for sample in [0, 1, 2] * 2:
        squares.append((outputs(inputs[sample], layers) - targets[sample]) ** 2)
        gradients = numerical_gradients(layers, inputs[sample], targets[sample])
        steps = [0.2 * step - 0.3 * gradient for step, gradient in zip(steps, gradients, strict=True)]
        layers = [layer + step for layer, step in zip(layers, steps, strict=True)]
    for ours, expected in zip(trained, layers, strict=True):
        np.testing.assert_allclose(ours, expected, atol=5e-6)
    np.testing.assert_allclose(loss, np.reshape(squares, (2, -1)).mean(axis=1), atol=1e-6)


def plain_training(inputs, targets, layers, epochs, momentum):
    layers, steps, loss = [layer.copy() for layer in layers], [0, 0], np.zeros(epochs)
    for epoch, sample in np.ndindex(epochs, len(inputs)):
        hidden = outputs(inputs[sample], layers[:1])
        said = outputs(hidden, layers[1:])
        second = (targets[sample] - said) * said * (1 - said)
        first = layers[1][:-1] @ second * hidden * (1 - hidden)
        for index, (source, delta) in enumerate([(inputs[sample], first), (hidden, second)]):
            steps[index] = momentum * steps[index] + 0.3 * np.outer([*source, 1], delta)
            layers[index] += steps[index]
        loss[epoch] += np.mean((targets[sample] - said) ** 2) / len(inputs)
    return layers, loss


@pytest.mark.parametrize(
    ("samples", "momentum", "start"), [(3, 0.2, 0.05), (70, 0, 0.05), (150, 0.2, 0.05), (20, 0.9, 0.05), (150, 0.2, 5)]
)
def test_a_large_panel_trains_as_plain_back_propagation_does(samples, momentum, start, monkeypatch):
    """Large starting weights saturate the units, so that many samples' steps are too small to count."""
    monkeypatch.setattr(neural_net, "UPDATES_PER_REPORT", 1)
    rng = np.random.default_rng(0)
    targets = np.eye(3)[np.arange(samples) % 3]
    inputs = rng.uniform(-0.2, 0.2, (samples, 130)) + targets @ rng.uniform(-0.1, 0.1, (3, 130))
    layers = [rng.uniform(-start, start, shape) for shape in [(131, 21), (22, 3)]]
    trained, loss = train_layers(inputs, targets, layers, NeuralNetSettings(epochs=5, momentum=momentum), context())
    expected, expected_loss = plain_training(inputs, targets, layers, 5, momentum)
    for ours, plain in zip(trained, expected, strict=True):
        np.testing.assert_allclose(ours, plain, atol=2e-4 * start + 2e-5)
    np.testing.assert_allclose(loss, expected_loss, atol=1e-5)


def test_it_learns_what_no_line_separates():
    values = np.random.default_rng(0).uniform(-4, 4, (400, 2)).astype(np.float32)
    crossed = (values.prod(axis=1) > 0).astype(int)
    training = Training.unnamed(values[:200], crossed[:200], np.arange(200), 2)
    fitted = MODELS["neural_net"].fit(training, NeuralNetSettings(hidden_units=8, initial_weight=1), context())
    assert (fitted.predict(values[200:]).argmax(axis=1) == crossed[200:]).mean() > 0.9


def test_the_loss_curve_is_kept_only_when_it_will_be_drawn():
    training, settings = shifted_classes(cpgs=20), NeuralNetSettings(epochs=40)
    explained, plain = (
        MODELS["neural_net"].fit(training, settings, context(explain=explain)) for explain in (True, False)
    )
    loss = explained.diagnostics["loss"]
    assert len(loss) == 40
    assert loss[-1] < loss[0] / 10
    assert explained.diagnostics["hidden_units"] == 13
    assert plain.diagnostics == {}
    np.testing.assert_array_equal(explained.predict(training.values), plain.predict(training.values))


@pytest.mark.parametrize("updates", [1, neural_net.UPDATES_PER_REPORT])
def test_training_stops_at_the_first_epoch_under_the_error(updates, monkeypatch):
    training = shifted_classes(shift=3)
    whole = (
        MODELS["neural_net"].fit(training, NeuralNetSettings(stop_error=0), context(explain=True)).diagnostics["loss"]
    )
    monkeypatch.setattr(neural_net, "UPDATES_PER_REPORT", updates)
    loss = (
        MODELS["neural_net"]
        .fit(training, NeuralNetSettings(stop_error=0.01), context(explain=True))
        .diagnostics["loss"]
    )
    assert loss == whole[: len(loss)]
    assert loss[-1] < 0.01 <= min(loss[:-1])


def test_long_training_can_be_cancelled_on_the_way():
    def cancel(share):
        if share:
            raise Cancelled

    with pytest.raises(Cancelled):
        MODELS["neural_net"].fit(
            shifted_classes(), NeuralNetSettings(epochs=100_000, stop_error=0), context(report=cancel)
        )


def test_the_wildest_settings_still_give_probabilities():
    training = shifted_classes()
    settings = NeuralNetSettings(learning_rate=10, momentum=0.999, initial_weight=10, epochs=200)
    np.testing.assert_allclose(
        MODELS["neural_net"].fit(training, settings, context()).predict(training.values * 1e3).sum(axis=1), 1
    )
