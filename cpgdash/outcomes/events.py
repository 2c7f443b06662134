"""Times and events as sample sheets spell them, and which columns hold them."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cpgdash import sheet
from cpgdash.errors import InputError, listed
from cpgdash.evaluation.survival import censored_times
from cpgdash.outcomes.base import OutcomeOptions
from cpgdash.outcomes.numbers import as_numbers, refuse_implausible

# All patterns apply to `_words`.
_HAPPENED = (
    r"dead|deceased|died|death|expired|dod|doc|event|relapsed?|recurr(ed|ence)|progress(ed|ion)|metastasis|failure"
)
_EVENT_WORD = re.compile(rf"({_HAPPENED})( (of|from|with) .*| ({_HAPPENED}))?")
_CENSORED_WORD = re.compile(
    rf"(alive|living)( .*)?|censor(ed)?|ned|awd|lost to follow ?up|(no|not|non) ({_HAPPENED})"
    rf"|(disease|tumou?r|{_HAPPENED}) ?free"
)
_YES, _NO = re.compile(r"1( 0+)?|yes|y|true|t"), re.compile(r"0( 0+)?|no|n|false|f")
_NUMBERED = re.compile(r"([01]) ?: ?\w.*")  # cBioPortal's 1:DECEASED
_INVERTED = re.compile(r"\b(cens\w*|alive|living|surviv(ed|or)|free$)\b")  # a name under which 1 may mean no event

_ENDPOINTS = {
    name: re.compile(rf"\b({words})\b")
    for name, words in {
        "death of the disease": "dss|css|specific",
        "progression": r"pfs|pfi|ttp|progress\w*",
        "relapse": r"rfs|dfs|dfi|efs|bcr|disease free|relapse\w*|recur\w*",
        "metastasis": r"dmfs|mfs|metasta\w*",
        "death": "os|overall|death|dead|died|deceased|vital|alive|living",
    }.items()
}
_UNIT = re.compile(r"\b(time|futime|days?|weeks?|months?|mos?|years?|yrs?)\b")
_SURVIVAL = re.compile(r"\b(surv\w*|follow ?up|fu|os|pfs|pfi|dfs|dfi|rfs|dss|efs|ttp|tte)\b")
_OTHER_TIME = re.compile(r"\b(age|aged|birth|pack|smok\w*|gestation\w*|storage|collection|point|year of|date)\b")
_EVENT_NAME = re.compile(r"\b(events?|cens\w*|fustat|outcome|surv\w*)\b|^status$")
_LAST_SEEN = re.compile(r"\blast\b|\bfollow ?up\b")
_MOST_STATES = 5
_NEARLY_ZERO = 0.01  # of the median time


def _words(text: str) -> str:
    """
    >>> _words("daysToLast_follow.up"), _words("1:Recurred/Progressed")
    ('days to last follow up', '1:recurred progressed')
    """
    return re.sub(r"[\s._/()\[\]]+|(?<=\w)-|(?<=[a-z])(?=[A-Z])", " ", text).strip().casefold()


def _meaning(label: str, column: str) -> bool | None:
    """Whether a label stands for the event; None if it does not say."""
    words = _words(label)
    if numbered := _NUMBERED.fullmatch(words):
        spelt = _meaning(words.partition(":")[2], column)
        return numbered[1] == "1" if spelt is None else spelt
    if _CENSORED_WORD.fullmatch(words) or _EVENT_WORD.fullmatch(words):
        return not _CENSORED_WORD.fullmatch(words)
    if (_YES.fullmatch(words) or _NO.fullmatch(words)) and not _INVERTED.search(_words(column)):
        return bool(_YES.fullmatch(words))
    return None


def event_labels(cells: pd.Series) -> list[str] | None:
    """The labels of a column that stand for the event; None unless every label says what it means."""
    meanings = {label: _meaning(label, str(cells.name)) for label in sorted(set(cells) - {""})}
    return None if None in meanings.values() else [label for label, happened in meanings.items() if happened]


def read_events(cells: pd.Series, given: Sequence[str]) -> NDArray[np.bool_]:
    """Which `cells` stand for the event: those with a `given` label or, without any, those that say so."""
    labels, distinct = given or event_labels(cells), sorted(set(cells) - {""})
    if labels is None and len(distinct) > 4 * _MOST_STATES:
        raise InputError(
            f"'{cells.name}' has {len(distinct):,} different values, so it cannot say whether the event was seen. "
            "Pick a column such as 0/1 or Alive/Dead.",
            setting="study.event",
        )
    if labels is None:
        raise InputError(
            f"'{cells.name}' holds {listed(distinct, most=20)}, and sheets differ on which of these means that the "
            "event happened. Say which (study.event_values).",
            setting="study.event_values",
        )
    return cells.isin(labels).to_numpy()


def _endpoint(name: str) -> str | None:
    return next((endpoint for endpoint, words in _ENDPOINTS.items() if words.search(_words(name))), None)


def _is_time(cells: pd.Series) -> bool:
    name = _words(str(cells.name))
    if not (_SURVIVAL.search(name) or _UNIT.search(name)) or _OTHER_TIME.search(name):
        return False
    numbers = sheet.numbers(cells[cells != ""])
    return len(np.unique(numbers[~np.isnan(numbers)])) > _MOST_STATES and bool(np.isnan(numbers).mean() < 0.5)


def _is_event(cells: pd.Series) -> bool:
    name, labels = str(cells.name), set(cells) - {""}
    if not 2 <= len(labels) <= _MOST_STATES:
        return False
    spelt = any(_EVENT_WORD.fullmatch(_words(label).rpartition(":")[2].strip()) for label in labels)
    coded = all(_meaning(label, "") is not None or sheet.numbers(pd.Series([label]))[0] == 2 for label in labels)
    named = bool(_endpoint(name) or _EVENT_NAME.search(_words(name)))
    return (named and (spelt or coded)) or (spelt and coded)


def likely_event(samples: pd.DataFrame, time: str) -> str | None:
    """If the column `time` looks like a time to an event, the column that looks like that event."""
    if time not in samples.columns or not _is_time(samples[time]):
        return None
    own = _endpoint(time)
    found = [name for name in samples.columns if name != time and _is_event(samples[name])]
    fitting = [name for name in found if own is None or _endpoint(name) in (own, None)]
    shared = set(_words(time).split())
    return max(
        fitting,
        key=lambda name: (len(shared & set(_words(name).split())), _endpoint(name) == (own or "death")),
        default=None,
    )


def likely_time(samples: pd.DataFrame, event: str) -> str | None:
    """The column of times that `event` belongs to, if there is one."""
    return next((name for name in samples.columns if likely_event(samples, name) == event), None)


def _named_last_seen(name: str) -> bool:
    return bool(_LAST_SEEN.search(_words(name))) and _endpoint(name) in (None, "death") and "death" not in _words(name)


def _partner(samples: pd.DataFrame, time: str, rows: NDArray[np.bool_]) -> str | None:
    """The other of two columns, one of times to the event and one to the last follow-up, to give `rows` their time."""

    def fits(name: str) -> bool:
        units = (set(_UNIT.findall(_words(each))) for each in (name, time))
        other_kind = _named_last_seen(name) != _named_last_seen(time)
        return other_kind and next(units) == next(units) and _is_time(samples[name])

    counts = {name: int((samples[name][rows] != "").sum()) for name in samples.columns if fits(name)}
    return max((name for name, count in counts.items() if count > rows.sum() / 2), key=counts.__getitem__, default=None)


def time_columns(
    samples: pd.DataFrame, time: str, event: str, labels: Sequence[str], follow_up: str | None
) -> tuple[str, str]:
    """The columns with the times of those who had the event, and of the others."""
    if follow_up:
        return time, str(sheet.column(samples, follow_up, "study.follow_up").name)
    happened = read_events(samples[event], labels)
    censored, timed = ~happened & (samples[event] != "").to_numpy(), (samples[time] != "").to_numpy()
    if _named_last_seen(time):
        # Only a column that is empty for everyone else can hold the times of this very event.
        own = [name for name in samples.columns if name == time or (samples[name][censored] != "").mean() < 0.1]
        return _partner(samples[own], time, happened) or time, time
    if not censored.any() or timed[censored].mean() >= 0.5:
        return time, time
    return time, _partner(samples, time, censored) or time


def _refuse_one_sided(cells: pd.Series, status: pd.Series, happened: NDArray[np.bool_]) -> None:
    """Refuse times that only those with the event have, or only the others. The rest are in some other column."""
    blank, censored = (cells == "").to_numpy(), ~happened & (status != "").to_numpy()
    if censored.any() and happened.any() and abs(blank[censored].mean() - blank[happened].mean()) > 0.5:
        who = "without" if blank[censored].mean() > blank[happened].mean() else "with"
        raise InputError(
            f"Most of those {who} the event in '{status.name}' have no '{cells.name}', and leaving them out would bias "
            "the result. Pick the time to the event as the outcome, and name the column with the time to the last "
            "follow-up (study.follow_up).",
            setting="study.follow_up",
        )


def _without_negative(times: pd.Series, happened: NDArray[np.bool_], notes: list[str]) -> NDArray[np.bool_]:
    """Registries hold last follow-ups a day before the diagnosis, which tell nothing. The rest are faults."""
    negative = (times < 0).to_numpy()
    harmless = negative & ~happened & (times > -_NEARLY_ZERO * times.median()).to_numpy()
    if (wrong := negative & ~harmless).any():
        raise InputError(
            f"A time cannot be negative, but '{times.name}' holds {listed(_with_ids(times[wrong]))}. Correct or blank "
            "those cells, or leave the samples out.",
            setting="study.target",
        )
    if harmless.any():
        notes.append(f"Left out, with a negative time and no event: {listed(times.index[harmless], most=20)}.")
    return ~negative


def _with_ids(times: pd.Series) -> Iterable[str]:
    return (f"{sample}: {time:g}" for sample, time in times.items())


def read_times(
    samples: pd.DataFrame, time: str, event: str, labels: Sequence[str], follow_up: str | None, notes: list[str]
) -> tuple[pd.Index, NDArray]:
    """The ids of the `samples` with both a time and an event status, and their censored times."""
    if event == time:
        raise InputError(
            f"'{time}' cannot be both the time and the event. Pick the time as the outcome.", setting="study.event"
        )
    sheet.column(samples, time, "study.target")
    status = sheet.column(samples, event, "study.event")
    happened = read_events(status, labels)
    to_event, to_last = time_columns(samples.assign(**{event: status}), time, event, labels, follow_up)
    if to_event != to_last:
        notes.append(f"The time is '{to_event}' for those who had the event, and '{to_last}' for the others.")
    cells = samples[to_event].where(happened, samples[to_last]).rename(time)
    _refuse_one_sided(cells, status, happened)
    lacking = f"'{time}'" if to_event == to_last else "time"
    for name, blank in ((lacking, cells == ""), (f"'{event}'", (cells != "") & (status == ""))):
        if blank.any():
            notes.append(f"Left out, with no {name}: {listed(cells.index[blank], most=20)}.")
    known = ((cells != "") & (status != "")).to_numpy()
    if not known.any():
        raise InputError(f"None of the samples in use has both '{time}' and '{event}'.", setting="study.target")
    times, happened = (
        pd.Series(as_numbers(cells[known], "study.target"), cells.index[known], name=time),
        happened[known],
    )
    kept = _without_negative(times, happened, notes)
    return times.index[kept], censored_times(times[kept], happened[kept])


def observed_times(
    name: str, samples: pd.DataFrame, options: OutcomeOptions, notes: list[str]
) -> tuple[pd.Index, NDArray]:
    """The ids and the censored times of the `samples` that have both, as a study's `options` define them."""
    if not options.event:
        raise InputError(
            "A time to an event needs the column that says whether the event was seen (study.event).",
            setting="study.event",
        )
    ids, times = read_times(samples, name, options.event, options.event_values, options.follow_up, notes)
    cells = pd.Series(times["time"], ids, name=name).map("{:.12g}".format)
    refuse_implausible(cells, as_number=False, allow_extremes=options.allow_extremes)
    return ids, times
