"""From what users have to numbers. Whatever is learnt here is learnt from the prior's rows."""

from collections import Counter
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

_LARGEST, _CLIP, _MOST_CATEGORIES, _CHUNK = 1e30, 100.0, 50, 2000
_FILL = ". Fill gaps with a constant fixed beforehand: a mean would have seen the bound rows"

Scaling = Literal["standard", "fixed", "none"]


class Rows(NamedTuple):
    """A table or a stack of images. A DataFrame's columns of text are kept apart."""

    numbers: NDArray[Any]
    columns: tuple[Any, ...] | None
    text: dict[Any, NDArray[np.str_]]


def read_rows(x: Any, columns: tuple[Any, ...] | None = None) -> Rows:
    """With `columns`, a DataFrame's columns are picked by name. Nothing large is copied."""
    text: dict[Any, NDArray[np.str_]] = {}
    if hasattr(x, "select_dtypes"):
        if lost := [name for name in columns or () if name not in x.columns]:
            raise ValueError(f"x lacks the columns {lost}")
        x = x if columns is None else x[list(columns)]
        if len(gaps := x.columns[x.isna().any()]):
            raise ValueError(f"x has missing values (NaN) in the columns {list(gaps)}{_FILL}")
        if len(dates := x.select_dtypes(["datetime", "datetimetz", "timedelta"]).columns):
            raise TypeError(f"x has times in the columns {list(dates)}; turn them into numbers")
        x, columns = x.infer_objects(), tuple(x.columns)
        numeric = x.select_dtypes(["number", "bool"])
        text = {name: np.asarray(x[name], dtype=str) for name in columns if name not in numeric}
        numbers = numeric.to_numpy(dtype=np.float64)
    else:
        numbers, columns = _array("x", x), None
    if numbers.dtype.kind == "O" and all(isinstance(v, Real) for v in numbers.flat):
        numbers = numbers.astype(np.float64)
    if numbers.dtype.kind not in "biuf":
        raise TypeError(f"x must hold numbers or be a DataFrame, but holds {numbers.dtype}")
    numbers = numbers[:, None] if numbers.ndim == 1 else numbers
    if not 2 <= numbers.ndim <= 4 or not len(numbers) or not (numbers.size or text):
        raise ValueError(f"x must be a table or a stack of images, but has shape {numbers.shape}")
    for start in range(0, len(numbers), _CHUNK):
        good = np.abs(numbers[start : start + _CHUNK].astype(np.float64)) <= _LARGEST
        if not good.all():
            where = tuple(np.argwhere(~good)[0])
            value = str(numbers[start:][where]).replace("nan", "NaN")
            raise ValueError(
                f"x must be finite and below 1e30, but row {start + where[0]} has {value}"
                + _FILL * (value == "NaN")
            )
    return Rows(numbers, columns, text)


def read_labels(name: str, labels: Any) -> NDArray[Any]:
    if hasattr(labels, "isna") and np.asarray(labels.isna()).any():
        raise ValueError(f"{name} has missing labels (NaN)")
    array = _array(name, labels)
    array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
    if array.ndim != 1:
        raise ValueError(f"{name} must be a list of labels, but has shape {array.shape}")
    # NumPy turns a NaN in a list of strings into the word "nan", so look at the list itself.
    for label in labels if isinstance(labels, list | tuple) else set(array.tolist()):
        if label is None or (isinstance(label, float | np.floating) and np.isnan(label)):
            raise ValueError(f"{name} has missing labels (NaN or None)")
    return array


def _array(name: str, thing: Any) -> NDArray[Any]:
    if isinstance(thing, torch.Tensor):
        thing = thing.detach().cpu()
        thing = (thing.float() if thing.dtype == torch.bfloat16 else thing).numpy()
    if hasattr(thing, "toarray"):
        raise TypeError(f"{name} is a sparse matrix; pass {name}.toarray()")
    try:
        return np.asarray(thing)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None


def class_numbers(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[np.int64]:
    """Each label's place among the classes, or −1, which no prediction matches."""
    places = {label: place for place, label in enumerate(classes.tolist())}
    return np.array([places.get(label, -1) for label in labels.tolist()], dtype=np.int64)


class Encoder:
    """Turns each row into a network's input, without regard to any other row.

    Text becomes an indicator for each of its commonest values in `prior_rows`. "standard" scaling
    uses the mean and deviation of each column, or channel, in `prior_rows`. "fixed" scaling learns
    nothing: it standardises each image by itself, and takes the asinh of a table.
    """

    def __init__(
        self, rows: Rows, prior_rows: NDArray[np.intp], scaling: Scaling, channels_first: bool
    ) -> None:
        if rows.text and scaling != "standard":
            raise ValueError(
                f"x has text in the columns {list(rows.text)}. Encode it with a list of values "
                "fixed beforehand, or use a learnt prior and no pretrained model"
            )
        self.columns, self._shape = rows.columns, rows.numbers.shape[1:]
        self._scaling, self._channels_first = scaling, channels_first
        self._categories = {name: _commonest(v[prior_rows]) for name, v in rows.text.items()}
        if scaling == "standard":
            chunks = np.array_split(prior_rows, -(-len(prior_rows) // _CHUNK))
            first = self._arrange(rows.numbers[prior_rows[:1]])
            axes, count = (0, *range(2, first.ndim)), len(prior_rows) * np.prod(first.shape[2:])

            def average(term: Any) -> NDArray[np.float64]:
                parts = (term(self._arrange(rows.numbers[chunk])) for chunk in chunks)
                return np.asarray(sum(p.sum(axis=axes, keepdims=True) for p in parts) / count)

            self._mean = average(lambda part: part)
            deviation = np.sqrt(average(lambda part: (part - self._mean) ** 2))
            self._deviation = np.where(deviation > 1e-12 * np.abs(self._mean), deviation, 1)
        self.shape = self(rows, np.arange(1)).shape[1:]
        if not np.prod(self.shape):
            raise ValueError("x has no numbers, and no text that repeats in the prior's rows")

    def _arrange(self, numbers: NDArray[Any]) -> NDArray[np.float64]:
        if self._channels_first and numbers.ndim == 3:
            numbers = numbers[:, None]
        elif (
            self._channels_first and numbers.ndim == 4 and numbers.shape[3] <= 4 < numbers.shape[1]
        ):
            numbers = numbers.transpose(0, 3, 1, 2)
        return numbers.astype(np.float64)

    def __call__(self, rows: Rows, index: NDArray[np.intp]) -> NDArray[np.float32]:
        if rows.numbers.shape[1:] != self._shape or rows.text.keys() != self._categories.keys():
            raise ValueError(
                f"x must be like the training rows, with numbers of shape {self._shape} and text "
                f"in {list(self._categories)}, not {rows.numbers.shape[1:]} and {list(rows.text)}"
            )
        x = self._arrange(rows.numbers[index])
        if self._scaling == "standard":
            x = ((x - self._mean) / self._deviation).clip(-_CLIP, _CLIP)
        elif self._scaling == "fixed" and x.ndim == 2:
            x = np.arcsinh(x)
        elif self._scaling == "fixed":
            axes = tuple(range(1, x.ndim))
            x = (x - x.mean(axes, keepdims=True)) / (x.std(axes, keepdims=True) + 1e-30)
        flags = [rows.text[name][index, None] == seen for name, seen in self._categories.items()]
        return np.concatenate([x, *flags], axis=1, dtype=np.float32)


def _commonest(values: Sequence[str] | NDArray[np.str_]) -> NDArray[np.str_]:
    counted = Counter(values).most_common(_MOST_CATEGORIES)
    return np.array([value for value, count in counted if count > 1], dtype=str)
