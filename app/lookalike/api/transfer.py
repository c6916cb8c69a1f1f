"""Files in and out."""

import shutil
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import Field, ValidationError
from starlette.datastructures import FormData, UploadFile

from lookalike.api import schemas
from lookalike.api.access import GrantDep, needs
from lookalike.api.common import InCollection, ServiceDep, SnapshotsDep
from lookalike.errors import InvalidInput, describe_validation
from lookalike.runtime import queue
from lookalike.runtime.snapshot import ModelPending
from lookalike.services import exports, imports
from lookalike.sources.options import (
    DateOrder,
    Decimal,
    Format,
    NeedsOption,
    ReadOptions,
    advise,
    as_parameter,
    parse_mapping,
)

router = APIRouter(tags=["Import and export"])

_BODY_SUFFIXES = {
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/x-ndjson": ".jsonl",
    "application/json": ".json",
    "application/xml": ".xml",
    "application/vnd.apache.parquet": ".parquet",
    "application/gzip": "",
    "application/octet-stream": "",
}
_EXAMPLE = [
    {"Job ID": 101, "Job Title": "Pastry chef", "Salary": "£29,000", "Description": "Bake bread."},
    {"Job ID": 102, "Job Title": "Ward nurse", "Salary": "£34,500", "Description": "Give care."},
]
_ADS = {"type": "array", "items": {"type": "object"}}
_FILE = {"type": "string", "format": "binary"}
_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": _ADS, "example": _EXAMPLE},
        "multipart/form-data": {
            "schema": {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
        },
    },
}


class ImportQuery(InCollection):
    map: list[Annotated[str, Field(max_length=1000)]] = Field(
        [], max_length=200, description="`FIELD=COLUMN`, by the column's name, path or number"
    )
    no_header: bool = Field(False, description="The first row is an ad; columns are called 1, 2, 3")
    encoding: str | None = Field(None, max_length=40, description="Detected if absent")
    separator: str | None = Field(None, description="One character, or `tab`; detected if absent")
    sheet: str | None = Field(None, max_length=200, description="Of a workbook")
    dates: DateOrder | None = Field(None, description="How to read 01/02/2027")
    decimal: Decimal | None = Field(None, description="The decimal mark, to read 1.234")
    format: Format | None = Field(None, description="Detected if absent")
    feed: str | None = Field(None, description="Mark the ads as this feed's")
    replace: bool = Field(False, description="Close the feed's ads that are not in this file")
    dry_run: bool = Field(False, description="Report what would happen, and store nothing")
    force: bool = Field(False, description="Go on although the file looks cut, short or faulty")
    id_prefix: str | None = Field(None, max_length=100, description="Put before every id")
    take_over: bool = Field(False, description="Replace another feed's ads that have the same ids")

    def split(self) -> tuple[imports.Target, ReadOptions]:
        reading = self.model_dump(include=set(ReadOptions.__dataclass_fields__))
        storing = self.model_dump(include=set(imports.Target.__dataclass_fields__))
        try:
            return imports.Target(**storing), ReadOptions(parse_mapping(self.map), **reading)
        except NeedsOption as error:
            raise InvalidInput(advise(error.detail, error.remedies, as_parameter)) from None


class ExportQuery(exports.Export, InCollection):
    pass


@router.post(
    "/imports",
    status_code=202,
    summary="Import a file: CSV, a workbook, Parquet, JSON, an XML feed or a page",
    response_model=schemas.TaskState,
    openapi_extra={"requestBody": _BODY},
)
@needs("import")
async def start_import(
    request: Request, service: ServiceDep, grant: GrantDep, query: Annotated[ImportQuery, Query()]
) -> Any:
    """Send it as the multipart field `file`, where the options may be form fields too.

    It may also be the whole body, as `text/csv`, `application/xml` or `application/octet-stream`.

    The task's `result` is the report. If the file is ambiguous, the task's `error` gives its
    `columns`, and the `option` that settles it with its `choices`.
    """
    path = imports.new_upload_path(service)
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    try:
        if media_type in _BODY_SUFFIXES:
            target, options = query.split()
            name = "upload" + _BODY_SUFFIXES[media_type]
            await _save_body(request, path)
        else:
            async with request.form(max_files=1, max_fields=300) as form:
                upload = _file_of(form)
                target, options = _with_form_fields(query, form).split()
                name = _name_of(upload)
                await run_in_threadpool(_save_upload, upload, path)
        grant.require("import", target.collection)  # a form field may have named another
        task = await run_in_threadpool(imports.start, service, target, options, path, name)
        return queue.describe(task)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


@router.get(
    "/export",
    summary="Export documents with their clusters, as JSON Lines or CSV",
    response_class=StreamingResponse,
    responses={200: {"content": {media_type: {} for media_type in exports.MEDIA_TYPES.values()}}},
)
async def export_documents(
    snapshots: SnapshotsDep, query: Annotated[ExportQuery, Query()]
) -> StreamingResponse:
    """Streamed in the order of the ids. Each document ends with `cluster` and `cluster_label`."""
    try:
        snapshot = await snapshots.whole(query.collection)
    except ModelPending:
        if query.needs_model:
            raise
        snapshot = await snapshots.current(query.collection)  # a backup must not depend on a fit
    chunks = await run_in_threadpool(exports.export, snapshots.service, snapshot, query)
    headers = {"Content-Disposition": f'attachment; filename="{query.collection}.{query.format}"'}
    return StreamingResponse(chunks, headers=headers, media_type=exports.MEDIA_TYPES[query.format])


def _file_of(form: FormData) -> UploadFile:
    if not isinstance(upload := form.get("file"), UploadFile):
        detail = "Send the file as the multipart field 'file', as in curl -F file=@ads.csv."
        detail += " The server never fetches an address; `lookalike import URL` does."
        raise InvalidInput(detail, "no_file")
    return upload


def _name_of(upload: UploadFile) -> str:
    name = PureWindowsPath(upload.filename or "").name
    return name[-200:].replace("\0", "") or "upload"


def _with_form_fields(query: ImportQuery, form: FormData) -> ImportQuery:
    given = query.model_dump(exclude_defaults=True)
    for name, value in form.multi_items():
        if name == "file" or not value:
            continue
        if name == "map":
            given["map"] = [*given.get("map", []), value]
        elif str(given.setdefault(name, value)).lower() != str(value).lower():
            raise InvalidInput(f"{name} is given twice, with different values")
    try:
        return ImportQuery.model_validate(given)
    except ValidationError as error:
        raise InvalidInput(describe_validation(error.errors())) from None


def _save_upload(upload: UploadFile, path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(upload.file, file, 2**20)


async def _save_body(request: Request, path: Path) -> None:
    with path.open("wb") as file:
        async for chunk in request.stream():
            await run_in_threadpool(file.write, chunk)
