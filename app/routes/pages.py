"""The inspection page, the API's own docs, and a trace as a page of its own.

All use relative URLs and load nothing from the network.
"""

from importlib import resources
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, HTMLResponse

from vitrail.app.routes.base import api_router
from vitrail.app.routes.inspection import TraceRequest
from vitrail.app.routes.translation import translate_texts
from vitrail.app.service import Served
from vitrail.model.inspection.standalone import drawn_points, trace_html
from vitrail.model.pipeline.results import Translation

_open, _keyed = APIRouter(include_in_schema=False), api_router("Inspect")

_WEB = Path(__file__).parent.parent / "web"
_SWAGGER = Path(str(resources.files("fastapi_offline"))) / "static"
_FILES = {path.relative_to(_WEB).as_posix(): path for path in _WEB.rglob("*.*")} | {
    name: _SWAGGER / name for name in ("swagger-ui-bundle.js", "swagger-ui.css")
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


@_open.get("/")
async def page() -> Response:
    return await web_file("index.html")


@_open.get("/web/{name:path}")
async def web_file(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404, "There is no such file.")
    return FileResponse(_FILES[name], headers=_HEADERS)


@_open.get("/docs")
async def docs() -> Response:
    return get_swagger_ui_html(
        openapi_url="openapi.json",
        title="Vitrail API",
        swagger_js_url="web/swagger-ui-bundle.js",
        swagger_css_url="web/swagger-ui.css",
        swagger_favicon_url="web/icon.svg",
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
    )


# With HTMLResponse as its class, the schema would say that its errors are HTML too.
@_keyed.post("/trace/html", response_class=Response, responses={200: {"content": {"text/html": {}}}})
async def trace_as_page(body: TraceRequest, request: Request, service: Served) -> Response:
    """What POST /trace gives, as one HTML file that needs no service. By default it has all that it can draw."""
    blueprint = (await service.translator(body.model, body.usable_precision)).model.blueprint
    points = drawn_points(blueprint) if body.points is None else body.points
    options = body.model_copy(update={"points": points, "output": "npz"})  # it is as compact, so it may be as large

    def render(results: list[Translation]) -> Response:
        saving = {"Content-Disposition": 'attachment; filename="trace.html"'}
        return HTMLResponse(trace_html(results[0].fields(), body.text, blueprint), headers=saving)

    return await translate_texts(request, body.model, body.memory, [body.text], options, render)


router = APIRouter()
router.include_router(_open)
router.include_router(_keyed)
