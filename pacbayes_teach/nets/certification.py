"""Train a randomised network on your data, and certify its risk. Lessons 13 and 14 explain how."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm.auto import tqdm

from pacbayes_teach import _checks as check
from pacbayes_teach import bounds
from pacbayes_teach._checks import Seed
from pacbayes_teach.certificate import Certificate, Charge
from pacbayes_teach.kernels import Split
from pacbayes_teach.nets import _inputs, _models
from pacbayes_teach.nets._plan import Plan, make_plan
from pacbayes_teach.nets._tensors import place, torch_generator
from pacbayes_teach.nets.layers import GaussianNetwork
from pacbayes_teach.nets.monte_carlo import _count_mistakes, monte_carlo_certificate
from pacbayes_teach.nets.objectives import Objective
from pacbayes_teach.nets.training import train_posterior, train_prior

_BATCH = 500


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CertifiedNetwork:
    """A randomised classifier and its `certificate`.

    `hold_out` is the test-set bound for the ordinary network at the prior's centre, or None if that
    was never trained. It has a delta of its own. `split` says which rows went where.
    """

    certificate: Certificate
    hold_out: Certificate | None
    classes: NDArray[Any]
    split: Split
    network: GaussianNetwork
    _encoder: _inputs.Encoder = field(repr=False)

    def predict(self, x: Any, rng: Seed | None = None) -> NDArray[Any]:
        """The certified predictor: fresh weights for each row. Labels are as they were given."""
        rows, device = _inputs.read_rows(x, self._encoder.columns), self._device()
        luck = np.random.default_rng() if rng is None else check.generator(rng)
        generator = torch_generator(luck, device)
        with torch.no_grad():
            found = [
                self.network(batch, generator).argmax(dim=1)
                for batch in _batches(self._encoder, rows, np.arange(len(rows.numbers)), device)
            ]
        return np.asarray(self.classes[torch.cat(found).cpu().numpy()])

    def _device(self) -> torch.device:
        return self.network.gaussian_layers()[0].prior_mean.device

    def _comparison(self) -> str:
        if self.hold_out is None:
            return f"Trained on {self._device()}."
        sentence = repr(self.hold_out).splitlines()[0].replace("With", "with", 1)
        sentence = sentence.replace("the chosen hypothesis", "the prior's ordinary network")
        return f"Trained on {self._device()}. For comparison, by the hold-out bound: {sentence}"

    def __repr__(self) -> str:
        return f"{self.certificate!r}\n{self._comparison()}"

    def _repr_html_(self) -> str:
        return f"{self.certificate._repr_html_()}<p>{self._comparison()}</p>"


class CertifyRecord(NamedTuple):
    """How far `certify_steps` has got. Only the last record has a `result`.

    The stages are "prior", "features", "posterior" and "certificate". `error`, `kl` and `bound` are
    estimates from the latest batches, and None in a stage that has none.
    """

    stage: str
    progress: float
    device: str
    error: float | None = None
    kl: float | None = None
    bound: float | None = None
    result: CertifiedNetwork | None = None


def certify(
    x: Any,
    y: Any,
    *,
    model: nn.Sequential | None = None,
    pretrained: bool = False,
    classes: Any = None,
    prior_fraction: float = 0.5,
    delta: float = 0.05,
    preset: str = "quick",
    rng: Seed = 0,
    device: str | torch.device | None = None,
    prior_scale: float | None = None,
    objective: Objective = "seeger",
    choices: Mapping[str, int] | None = None,
    progress: bool = True,
) -> CertifiedNetwork:
    """Learn a prior from some rows, then a posterior, and certify its 0/1 risk on the others.

    The rows must be i.i.d., though they may come in any order. Fix every argument beforehand, or
    declare in `choices` what you will pick by its certificate.

    Parameters
    ----------
    x, y
        A table or a stack of images, and its labels: arrays, tensors, lists or pandas objects. Pass
        them raw. Scaling that was fitted on all rows would be a prior that saw the data.
    model
        An architecture. A copy of it is re-initialised, and its dense layers become Gaussian.
    pretrained
        Keep the weights of `model`, and do not scale `x`. You declare that they saw no row of `x`.
    classes
        The labels that may be predicted, in the order of the model's outputs. By default, those in
        the prior's rows, sorted. Any other label counts as a mistake, with a warning.
    prior_fraction
        The share of rows, picked at random, that train the prior. 0 needs `classes`.
    delta
        The total chance of failure, for the sample and the Monte Carlo draws together.
    preset
        "quick" or "full". The ledger charges for their tuning.
    prior_scale
        The prior's standard deviation for each weight, in place of the preset's.
    objective
        The bound that training descends. The certificate is always Seeger's.
    choices
        The length of each list from which you keep the best, as in ``{"prior_scale": 4}``.
    progress
        Whether to show a progress bar.
    """
    steps = certify_steps(
        x,
        y,
        model=model,
        pretrained=pretrained,
        classes=classes,
        prior_fraction=prior_fraction,
        delta=delta,
        preset=preset,
        rng=rng,
        device=device,
        prior_scale=prior_scale,
        objective=objective,
        choices=choices,
    )
    hidden = not progress or "PACBAYES_RUN_TO_END" in os.environ  # nobody is watching
    style = "{desc} {percentage:3.0f}%|{bar}| {remaining} left"
    with tqdm(total=1000, disable=hidden, leave=False, bar_format=style) as bar:
        for record in steps:
            bar.set_description(f"{record.stage}, on {record.device}", refresh=False)
            bar.update(int(1000 * record.progress) - bar.n)  # Jupyter reddens a bar left short
    assert record.result is not None
    return record.result


def certify_steps(x: Any, y: Any, **settings: Any) -> Iterator[CertifyRecord]:
    """`certify`, a few records a second, for a live panel. It takes all the same but `progress`."""
    defaults = {k: v for k, v in (certify.__kwdefaults__ or {}).items() if k != "progress"}
    if unknown := settings.keys() - defaults.keys():
        raise TypeError(f"settings must be among {', '.join(defaults)}, but got {sorted(unknown)}")
    return _run(make_plan(x, y, **{**defaults, **settings}))


def _run(plan: Plan) -> Iterator[CertifyRecord]:
    recipe, split, device, model = plan.recipe, plan.split, plan.device, plan.model.to(plan.device)
    n, done = len(split.bound_rows), 0.0

    def record(stage: str, share: float, *estimates: float | None) -> CertifyRecord:
        progress = done + share * recipe.shares[stage]
        return CertifyRecord(stage, min(progress, 0.9999), str(device), *estimates)  # type: ignore[arg-type]

    if len(split.prior_rows):
        x = _stack(_batches(plan.encoder, plan.rows, split.prior_rows, device), split.prior_rows)
        for estimate in train_prior(
            model,
            x,
            place(plan.labels[split.prior_rows], device),
            steps=recipe.prior_steps(len(x)),
            rate=plan.prior_rate,
            shift=recipe.prior.get("shift", 0),
            rng=plan.rng,
        ):
            yield record("prior", estimate.progress, estimate.error)
        done += recipe.shares["prior"]
        del x

    # From here on the prior is fixed, and the bound rows may be read.
    network = GaussianNetwork(model, scale=plan.scale, shape=plan.encoder.shape)
    y = place(plan.labels[split.bound_rows], device)
    centre = model[len(network.features) :].eval()
    features = torch.empty(n, network.gaussian_layers()[0].inputs, device=device)
    errors = 0
    for number, batch in enumerate(_batches(plan.encoder, plan.rows, split.bound_rows, device)):
        rows = slice(number * _BATCH, (number + 1) * _BATCH)
        with torch.no_grad():
            features[rows] = network.features(batch)
            guesses = _models.as_logits(centre(features[rows])).argmax(dim=1)
        errors += int((guesses != y[rows]).sum())
        yield record("features", min(rows.stop / n, 1))
    done += recipe.shares["features"]

    trained = plan.pretrained or len(split.prior_rows) > 0
    for estimate in train_posterior(
        network,
        features,
        y,
        steps=recipe.posterior_steps(n),
        delta=max(plan.delta / Charge.among("", plan.delta, plan.choices).choices, 1e-300),
        rate=recipe.rate,
        batch=recipe.batch,
        objective=plan.objective,
        warm_up=not trained,
        rng=plan.rng,
    ):
        yield record("posterior", *estimate)
    done += recipe.shares["posterior"]

    draws, generator, mistakes = recipe.draws(n), torch_generator(plan.rng, device), 0
    for start in range(0, n, _BATCH):
        rows = slice(start, start + _BATCH)
        for count in _count_mistakes(network, features[rows], y[rows], draws, generator):
            mistakes += count
            yield record("certificate", start / n)

    commonest = np.bincount(plan.labels[split.bound_rows] + 1, minlength=2)[1:].max()
    certificate = monte_carlo_certificate(
        emp_risk=mistakes / (draws * n),
        draws=draws,
        kl=network.exact_kl(),
        n=n,
        delta=plan.delta,
        prior=plan.describe_prior(),
        choices=plan.choices,
        guessing_risk=float(1 - commonest / n),
        assumptions=plan.assumptions(),
    )
    result = CertifiedNetwork(
        certificate=certificate,
        hold_out=_hold_out(certificate, errors, plan) if trained else None,
        classes=plan.classes,
        split=split,
        network=network,
        _encoder=plan.encoder,
    )
    yield CertifyRecord("certificate", 1.0, str(device), result=result)


def _hold_out(beside: Certificate, errors: int, plan: Plan) -> Certificate:
    charge = Charge.among("the draw of the sample", plan.delta, plan.choices)
    return replace(
        beside,
        value=float(
            bounds.hold_out(errors=errors, n=beside.n, delta=charge.delta / charge.choices)
        ),
        covers="hypothesis",
        bound="test-set bound (exact binomial tail), for the prior's ordinary network",
        loss="0/1",
        emp_risk=errors / beside.n,
        kl=0.0,
        prior=f"none is needed for {plan.describe_centre()}",
        ledger=(charge,),
    )


def _batches(
    encoder: _inputs.Encoder, rows: _inputs.Rows, index: NDArray[np.intp], device: torch.device
) -> Iterator[Tensor]:
    for start in range(0, len(index), _BATCH):
        batch = place(encoder(rows, index[start : start + _BATCH]), device)
        yield _models.channels_last(batch)


def _stack(batches: Iterator[Tensor], index: NDArray[np.intp]) -> Tensor:
    """Like ``torch.cat``, in half the memory."""
    for number, batch in enumerate(batches):
        if not number:
            whole = batch.new_empty(len(index), *batch.shape[1:])
        whole[number * _BATCH : (number + 1) * _BATCH] = batch
    return whole
