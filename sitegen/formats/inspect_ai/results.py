"""The logs of one Inspect task as a project: a variant for each log."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from sitegen.errors import plural
from sitegen.formats.chats import content_text, message_text, system_and_prompt, transcript
from sitegen.formats.external import external_project
from sitegen.formats.inspect_ai.log import Log, Output, Sample, Task
from sitegen.formats.inspect_ai.scores import grades_of, reviews_of, scorer_marks
from sitegen.formats.naming import case_names, tags_of, variant_ids
from sitegen.formats.scrub import is_private_name, scrubbed, without_paths
from sitegen.formats.values import amount, count, plain_text
from sitegen.model import Case, Check, Project, Recording, Usage, Variant, input_hash

_SAMPLING = ("temperature", "top_p", "top_k", "max_tokens", "seed", "reasoning_effort", "reasoning_tokens")
_INPUT_TOKENS = ("input_tokens", "input_tokens_cache_read", "input_tokens_cache_write")
_ENDS = {"cancelled": "cancelled", "error": "failed"}
_WORD = re.compile(r"[\w.+-]{1,30}")
_ATTACHMENT = re.compile(r"(?:attachment|tc)://(\w+)")


def project_of(logs: Sequence[tuple[str, Log]], pass_score: float) -> Project:
    """`logs` holds each file's name and log. The first is the reference."""
    variants = _variants(logs)
    found: dict[tuple[int | str, str], tuple[Case, dict[str, Any], list[Recording]]] = {}
    for variant, (_, log) in zip(variants, logs, strict=True):
        marks = scorer_marks(log.eval)
        for sample in _in_order(log):
            case = _case(sample)
            # One id with two inputs is two cases: their results say nothing about each other.
            entry = found.setdefault((sample.id, input_hash(case)), (case, sample.metadata or {}, []))
            entry[2].append(_recording(sample, log, variant.id, marks, pass_score))
    held = {str(id) for id, _ in found}
    unfinished = [log for _, log in logs if log.status != "success"]
    for id in (id for log in unfinished for id in _listed_ids(log) if str(id) not in held):
        found[id, ""] = Case("", ""), {}, []  # the log has no more than its id

    names = case_names([(plain_text(id).strip(), case, repr(id)) for (id, _), (case, _, _) in found.items()])
    tags = tags_of([metadata for _, metadata, _ in found.values()])
    cases = []
    for name, case_tags, (case, _, recordings) in zip(names, tags, found.values(), strict=True):
        graded = dict.fromkeys(grade.name for each in recordings if not each.error for grade in each.grades)
        checks = tuple(Check("graded", grade) for grade in graded)
        reviewed = tuple(
            replace(each, reviews=tuple(replace(review, checks=checks) for review in each.reviews))
            for each in recordings
        )
        cases.append(replace(case, name=name, tags=case_tags, checks=checks, recordings=reviewed))
    task = logs[0][1].eval
    name = task.task_display_name or task_name(task)
    if unfinished:
        which = "unfinished run" if len(logs) == 1 else f"{len(unfinished)} of {len(logs)} runs unfinished"
        ends = dict.fromkeys(_ENDS.get(log.status, "no end logged") for log in unfinished)
        name += f" ({which}: {', '.join(ends)})"
    notes = _notes(len(logs), len(unfinished), len(found) - len({id for id, _ in found}), pass_score)
    return external_project(logs[0][0], name, notes, variants, cases)


def task_name(task: Task) -> str:
    return re.split(r"[/\\]", task.task)[-1].strip() or "task"


def _notes(logs: int, unfinished: int, split_cases: int, pass_score: float) -> str:
    notes = [f"Read from {plural(logs, 'Inspect log')}. A numeric score passes at {pass_score:g}."]
    if unfinished:
        notes.append(
            f"{plural(unfinished, 'run')} did not finish. A sample that a log lists but does not hold "
            "counts as missing, and other samples or epochs may be absent."
        )
    if split_cases:
        notes.append("Samples that share an id but differ in input, choices or target are separate cases.")
    return " ".join(notes)


def _traits(task: Task, *, alone: bool) -> dict[str, str]:
    """What may name a log. An argument that is more than a word could be the prompt, or a path."""
    arguments = (task.task_args_passed or {}) if alone else task.task_args
    words = {
        key: f"{key}={plain_text(value)}"
        for key, value in sorted({**arguments, "solver": task.solver or arguments.get("solver")}.items())
        if _WORD.fullmatch(plain_text(value)) and not is_private_name(key)
    }
    return {"": _model(task)} | words


def _model(task: Task) -> str:
    provider, slash, name = task.model.partition("/")
    return provider + slash + without_paths(name) if provider.strip() else "model"


def _variants(logs: Sequence[tuple[str, Log]]) -> list[Variant]:
    """Several logs are named by what differs between them."""
    traits = [_traits(log.eval, alone=len(logs) == 1) for _, log in logs]
    shared = set.intersection(*(set(each.items()) for each in traits)) if len(logs) > 1 else set()
    labels = [" ".join(text for key, text in each.items() if (key, text) not in shared) for each in traits]
    labels = [label or each[""] for label, each in zip(labels, traits, strict=True)]
    variants = []
    for id, label, (file_name, log) in zip(variant_ids(labels), labels, logs, strict=True):
        systems, prompts = (list(_templates(log, system)) for system in (True, False))
        variants.append(
            Variant(
                id=id,
                name=PurePath(file_name).stem if labels.count(label) > 1 else "",
                system="\n\n".join(systems) or None,
                prompt="\n\n".join(prompts) or "{prompt}",
                external=True,
            )
        )
    return variants


def _templates(log: Log, system: bool) -> Iterator[str]:
    for step in log.plan.steps:
        text = step.params.get("template") or step.params.get("message")
        if isinstance(text, str) and step.solver.endswith("system_message") == system:
            yield text if "\n" in text or "{" in text else without_paths(text)  # it can be a file's path


def _listed_ids(log: Log) -> list[int | str]:
    return (log.eval.dataset.sample_ids if log.eval.dataset else None) or []


def _in_order(log: Log) -> list[Sample]:
    """By the dataset's order, then by epoch. An archive lists samples as they finished."""
    places = {id: at for at, id in enumerate(_listed_ids(log))}
    return sorted(
        log.samples or (),
        key=lambda each: (places.get(each.id, len(places)), isinstance(each.id, str), each.id, each.epoch),
    )


def _resolved(text: str, sample: Sample) -> str:
    stored = sample.attachments or (sample.transcript.content if sample.transcript else {})
    return _ATTACHMENT.sub(lambda found: stored.get(found[1], found[0]), text) if stored else text


def _case(sample: Sample) -> Case:
    text = sample.input if isinstance(sample.input, str) else transcript(sample.input)
    shown = {"choices": content_text(sample.choices), "target": content_text(sample.target)}
    return Case("", _resolved(text, sample), {name: value for name, value in shown.items() if value})


def _recording(sample: Sample, log: Log, variant: str, marks: dict[str, str], pass_score: float) -> Recording:
    result, task = sample.output or Output(), log.eval
    text = result.completion or (message_text(result.choices[0].message) if result.choices else "")
    output = _resolved(text, sample)
    failure = (sample.error.message or "The sample failed") if sample.error else result.error
    error = (scrubbed(failure) or "The sample failed") if failure else None

    answers = [at for at, message in enumerate(sample.messages) if message.get("role") == "assistant"]
    answered = bool(answers) and bool(result.choices or result.completion)
    system, prompt = system_and_prompt(sample.messages[: answers[-1]] if answered else sample.messages)
    return Recording(
        variant=variant,
        system=system and _resolved(system, sample),
        prompt=_resolved(prompt, sample) if sample.messages else _case(sample).input,
        output=(output or None) if error else output,
        error=error,
        model=_model(task),
        settings={key: log.plan.config[key] for key in _SAMPLING if log.plan.config.get(key) is not None}
        or None,
        recorded_at=sample.completed_at or task.created,
        origin=f"inspect:{task.eval_id or task.task_id}:{task.created}:{sample.epoch}",
        usage=_usage(result),
        grades=grades_of(sample, output, marks, pass_score),
        reviews=reviews_of(sample, output, pass_score),
    )


def _usage(result: Output) -> Usage | None:
    tokens, seconds = result.usage or {}, amount(result.time)
    # Inspect counts cached input apart from the rest.
    inputs = [number for key in _INPUT_TOKENS if (number := count(tokens.get(key))) is not None]
    finish = result.choices[0].stop_reason if result.choices else None
    usage = Usage(
        latency_ms=None if seconds is None else amount(round(seconds * 1000, 1)),
        input_tokens=sum(inputs) if inputs else None,
        output_tokens=count(tokens.get("output_tokens")),
        cost=amount(tokens.get("total_cost")),
        finish=None if finish == "unknown" else finish,
    )
    return None if usage == Usage() else usage
