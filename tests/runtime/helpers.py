import orjson

from lookalike.runtime import fitting
from lookalike.services import documents
from lookalike.store import tasks


def fit(service, name="default"):
    return fitting.fit(service, service.collection(name).id)


def fill(service, ads, name="default"):
    """Store and fit, and return the collection."""
    documents.add(service, name, ads)
    return fit(service, name)


def model_files(service):
    return sorted(path.name for path in service.config.data_dir.glob("model-*"))


def active_tasks(service):
    with service.db.read() as connection:
        return tasks.active(connection)


def claim(service, task):
    with service.db.write() as connection:
        return tasks.claim(connection, tasks.get(connection, task.id))


def count(service, table):
    with service.db.read() as connection:
        return connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar()


def export(client, **params):
    lines = client.get("/export", params=params).iter_lines()
    return {document["id"]: document for document in map(orjson.loads, lines)}
