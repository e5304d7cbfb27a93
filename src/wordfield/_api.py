"""The model as users get it: with the explorer's page, which is built on top of `model`."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

from . import model
from ._errors import warn
from ._progress import Report

Arguments = ParamSpec("Arguments")


class Model(model.Model):
    __doc__ = model.Model.__doc__

    def to_html(
        self,
        passages: int = 2,
        progress: Report | None = None,
        max_share: float = 1.0,
        words: model.Words | None = None,
    ) -> str:
        """The explorer as one page that works offline, with at most so many passages a word.

        It has the senses of `words`, as `find_senses` takes them: by default 100. It quotes at most
        `max_share` of the text, and with no such cap warns if it quotes over half. Raises
        WordfieldError for `passages` outside 0 to 10, or a share outside 0 to 1.
        """
        from .explorer import make_page

        page = make_page(self, passages, max_share, progress, words)
        if max_share == 1 and page.share > 0.5:
            warn(f"{page.notice} max_share sets a limit.")
        return page.html

    def _repr_html_(self) -> str:
        from .explorer import notebook_html

        return notebook_html(self)


def _with_page(make: Callable[Arguments, model.Model]) -> Callable[Arguments, Model]:
    @wraps(make)
    def made(*arguments: Arguments.args, **settings: Arguments.kwargs) -> Model:
        return Model(*make(*arguments, **settings).parts)

    return made


build, load, rebuild = _with_page(model.build), _with_page(model.load), _with_page(model.rebuild)
