FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY app app
COPY migrations migrations
RUN python -m venv /opt/lookalike \
    && /opt/lookalike/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home lookalike && install --directory --owner lookalike /data
COPY --from=build /opt/lookalike /opt/lookalike
ENV PATH=/opt/lookalike/bin:$PATH LOOKALIKE_DATA_DIR=/data NUMBA_CACHE_DIR=/data/compiled
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/ready', timeout=4)"]
# This address needs LOOKALIKE_ADMIN_KEY, or LOOKALIKE_ALLOW_OPEN=true.
CMD ["lookalike", "serve", "--host", "0.0.0.0", "--workers", "2"]
