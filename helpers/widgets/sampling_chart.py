"""The picture of one draw: a row for each likely token, and a column for each step from logit to probability."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from helpers.sampling.arithmetic import Numbers, apply_penalties, apply_temperature, apply_top_p, entropy
from helpers.sampling.steps import Step, Steps
from helpers.sampling.writing import Position
from helpers.widgets.sampling_text import label, percent
from helpers.widgets.sampling_trial import differs

ROWS = 8
TAIL_EXAMPLES = 12
_HEADER = (
    '<div class="lc-heads"><span>Next token</span><span>Logit</span><span>Seen</span><span>1. Minus penalties</span>'
    "<span>2. Divide by temperature</span><span>3. Softmax <small>tick: the model's own</small></span>"
    "<span>Running sum</span><span>4. After top_p</span><span>Drawn</span></div>"
)
HEADER = f'<div class="lc-chart">{_HEADER}</div>'


def _signed(number: float) -> str:
    return f"{number:z.1f}".replace("-", "−")


def _share(probability: float) -> str:
    return f"{min(probability, 1):.1%}"


def likeliest(position: Position, penalised: Numbers) -> list[int]:
    """The tokens that get a row, best first. The model's favourite keeps one however far a penalty sinks it."""
    best = np.flatnonzero(penalised >= np.partition(penalised, -ROWS)[-ROWS])
    tokens = [int(token) for token in best[np.argsort(-penalised[best], kind="stable")[:ROWS]]]
    favourite = int(position.logits.argmax())
    return tokens if favourite in tokens else [*tokens[:-1], favourite]


@dataclass
class Chart:
    position: Position
    steps: Steps
    drawn: NDArray[np.int64]  # the ids drawn so far at these settings
    right: Mapping[Step, Numbers] = field(default_factory=dict)  # where a learner's function went wrong

    def html(self) -> str:
        tokens = likeliest(self.position, self.steps.penalised)
        sums = self.steps.tempered[tokens].cumsum()
        last = tokens[-1]
        if last == self.position.logits.argmax():  # there may be likelier tokens with no row
            sums[-1] = self.steps.tempered[self.steps.penalised >= self.steps.penalised[last]].sum()
        rows = "".join(self._row(token, total) for token, total in zip(tokens, sums.tolist(), strict=True))
        return f'<div class="lc-chart">{rows}{self._tail(tokens)}</div>{self._figures(tokens)}'

    def _uncut(self) -> bool:
        # Rounding lets top_p=1 drop the last billionth, which is no cut worth showing.
        settings = self.steps.settings
        return settings.top_p == 1 and settings.temperature > 0 and apply_top_p not in self.right

    def _correction(self, step: Step, ours: Numbers, tokens: int | NDArray[np.bool_]) -> str:
        if step not in self.right or not differs(ours[tokens].sum(), right := self.right[step][tokens].sum()):
            return ""
        return f" <mark>≠ {_signed(right) if step is apply_penalties else percent(right)}</mark>"

    def _bars(self, tokens: int | NDArray[np.bool_], own: float, tempered: float, final: float, total: str) -> str:
        kept = final > 0 or self._uncut()
        return (
            f'<span class="lc-meter" style="--p:{_share(tempered)};--own:{_share(own)}">{percent(tempered)}'
            f"{self._correction(apply_temperature, self.steps.tempered, tokens)}</span><span>{total}</span>"
            f'<span class="lc-meter lc-final" style="--p:{_share(final)}">{percent(final) if kept else "cut"}'
            f"{self._correction(apply_top_p, self.steps.final, tokens)}</span>"
        )

    def _tally(self, times: int | np.integer) -> str:
        return f"<b>{times:,}</b>" if len(self.drawn) else "<b></b>"

    def _row(self, token: int, total: float) -> str:
        position, steps = self.position, self.steps
        seen, temperature = position.counts[token], steps.settings.temperature
        kept = steps.final[token] > 0 or self._uncut()
        return (
            f'<div class="{"lc-nucleus" if kept else "lc-cut"}"><samp>{label(token)}</samp>'
            f"<span>{_signed(position.logits[token])}</span><span>{f'{seen:.0f}×' if seen else ''}</span>"
            f"<span>{_signed(steps.penalised[token])}{self._correction(apply_penalties, steps.penalised, token)}</span>"
            f"<span>{_signed(steps.penalised[token] / temperature) if temperature else '–'}</span>"
            + self._bars(
                token, position.probabilities[token], steps.tempered[token], steps.final[token], percent(total)
            )
            + f"{self._tally(np.count_nonzero(self.drawn == token))}</div>"
        )

    def _tail(self, tokens: list[int]) -> str:
        rest = np.ones(len(self.steps.final), bool)
        rest[tokens] = False
        own, tempered, final = (
            float(chances.sum(where=rest))
            for chances in (self.position.probabilities, self.steps.tempered, self.steps.final)
        )
        return (
            f'<div class="lc-tail {"lc-nucleus" if final > 0 or self._uncut() else "lc-cut"}">'
            f"<span>The tail: all {len(rest) - len(tokens):,} other tokens together</span>"
            + self._bars(rest, own, tempered, final, percent(round(self.steps.tempered.sum(), 9)))
            + f"{self._tally(np.count_nonzero(rest[self.drawn]))}</div>"
        )

    def _figures(self, tokens: list[int]) -> str:
        final = self.steps.final
        nucleus = len(final) if self._uncut() else np.count_nonzero(final > 0)
        bits = entropy(final)
        tail = abs(round(1 - final[tokens].sum() / final.sum(), 12))
        return (
            f'<div class="lc-figures"><div><b>{nucleus:,}</b> of {len(final):,} tokens are in the nucleus</div>'
            f"<div><b>{percent(tail)}</b> of draws land in the tail</div>"
            f"<div><b>{bits:.1f} bits</b> of entropy, like a choice of {2**bits:,.0f}</div></div>"
        )

    def draws(self) -> str:
        if not len(self.drawn):
            return ""
        tokens = likeliest(self.position, self.steps.penalised)
        strays = list(dict.fromkeys(token for token in self.drawn.tolist() if token not in tokens))
        examples = " ".join(f"<code>{label(token)}</code>" for token in strays[-TAIL_EXAMPLES:])
        return (
            f'<p class="lc-draws" role="status">{len(self.drawn):,} drawn, and the last was '
            f"<code>{label(int(self.drawn[-1]))}</code>.{f' From the tail: {examples}' if strays else ''}</p>"
        )
