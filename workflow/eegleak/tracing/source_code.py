"""What a script's code says that it does with its scores, which no call of a library shows."""

from __future__ import annotations

import ast
import linecache
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

SCORE = re.compile(r"(?i)acc|score|auc|f1|kappa|(val|test|eval|dev)[a-z]*_?(loss|err)")
NOT_A_TEST_SCORE = re.compile(r"(?i)train|(^|_)tr_|import|feature|z_?score|fisher")
HIGHEST = ("max", "amax", "nanmax", "argmax", "idxmax")
ORDERINGS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
# Of Optuna's studies and their like.
BEST_OF_A_STUDY = {"best_value", "best_trial", "best_params"}


def names(files: Iterable[str], *wanted: str) -> bool:
    """Whether any of these files uses one of these names, wherever."""
    return any(not _read(_source(file))[0].isdisjoint(wanted) for file in files)


def mentions(files: Iterable[str], column: str) -> bool:
    """Whether any of these files has this text in quotes, or as an attribute."""
    pattern = re.compile(rf"""[.'"]{re.escape(column)}(?!\w)""")
    return any(pattern.search(_source(file)) for file in files)


def keeps_best(files: Iterable[str]) -> bool:
    return any(_read(_source(file))[1] for file in files)


def _source(file: str) -> str:
    linecache.checkcache(file)
    return "".join(linecache.getlines(file))


@lru_cache(maxsize=64)
def _read(source: str) -> tuple[set[str], bool]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):
        return set(), False
    used = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    # The highest beside the lowest is a range.
    highest = set(_arguments(nodes, HIGHEST)) - set(_arguments(nodes, ("min", "amin", "nanmin")))
    takes_highest = any(map(_is_score, highest)) or not used.isdisjoint(BEST_OF_A_STUDY)
    used |= {node.id for node in nodes if isinstance(node, ast.Name)}
    return used, takes_highest or any(_keeps_a_record(n) for n in nodes if isinstance(n, ast.If))


def _words(node: ast.AST) -> str:
    """The names and texts in an expression, without those of the functions that it calls."""
    called = {id(it.func) for it in ast.walk(node) if isinstance(it, ast.Call)}
    parts = (it for it in ast.walk(node) if id(it) not in called)
    found = (getattr(it, key, None) for it in parts for key in ("id", "attr", "value"))
    return " ".join(word for word in found if isinstance(word, str))


def _is_score(words: str) -> bool:
    is_history = "history" in words and "val" not in words
    return bool(SCORE.search(words)) and not NOT_A_TEST_SCORE.search(words) and not is_history


def _arguments(nodes: list[ast.AST], functions: tuple[str, ...]) -> Iterator[str]:
    """What these functions are called on, unless along an axis, as for a row's likeliest class."""
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        name = getattr(call.func, "id", getattr(call.func, "attr", None))
        has_axis = any(keyword.arg in ("axis", "dim") for keyword in call.keywords)
        if name not in functions or has_axis:
            continue
        is_constant = [isinstance(it, (ast.Constant, ast.UnaryOp)) for it in call.args]
        if not any(is_constant):
            words = " ".join(map(_words, call.args or [getattr(call.func, "value", call)]))
            if not re.search(r"(^|\W)y_|pred|class", words):
                yield words


def _keeps_a_record(branch: ast.If) -> bool:
    """As in `if score > best: best = score`."""
    assignments = [node for node in ast.walk(branch) if isinstance(node, ast.Assign)]
    for test in ast.walk(branch.test):
        if isinstance(test, ast.Compare) and isinstance(test.ops[0], ORDERINGS):
            left, right = ({*_words(it).split()} for it in (test.left, test.comparators[0]))
            for node in assignments if _is_score(_words(test)) else ():
                record, new = {*_words(node.targets[0]).split()}, {*_words(node.value).split()}
                sides = left - right, right - left
                if any(record & old and new & better for old, better in (sides, sides[::-1])):
                    return True
    return False
