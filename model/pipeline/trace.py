"""A trace that can be explored without a service: in a notebook, or as one HTML file."""

from dataclasses import dataclass, field

from vitrail.model.pipeline.results import Translation
from vitrail.model.store.blueprint import Blueprint


@dataclass
class Trace(Translation):
    _blueprint: Blueprint = field(kw_only=True, repr=False, compare=False)

    def to_html(self) -> str:
        """A page with the links, the heat map and each step. It shows the points that were traced."""
        from vitrail.model.inspection.standalone import trace_html

        reply = self.fields()
        for sentence in reply.get("sentences", ()):
            if "source_words" in sentence:  # the page draws a row for each token
                sentence.pop("tensors", None)
        return trace_html(reply, self.source, self._blueprint)

    def _repr_html_(self) -> str | None:
        from vitrail.model.inspection.standalone import in_frame

        return in_frame(self.to_html()) if self.sentences else None
