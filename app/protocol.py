"""Uvicorn's HTTP parser, with the limit that it lacks: it would gather a URL or headers of any size."""

from typing import override

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from vitrail.app.limits import MAX_HEAD_BYTES


class LimitedHead(HttpToolsProtocol):
    _head_bytes: int | None = None  # while a request's head is arriving

    @override
    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    @override
    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    @override
    def data_received(self, data: bytes | memoryview) -> None:
        super().data_received(data)
        if self._head_bytes is not None and not self.transport.is_closing():
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                self.send_400_response(f"The URL and headers are larger than {MAX_HEAD_BYTES:,} bytes.")
