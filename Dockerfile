FROM python:3.14-slim AS build
ARG TORCH_WHEELS=https://download.pytorch.org/whl/cpu/torch/
RUN python -m venv /opt/vitrail
WORKDIR /src
COPY pyproject.toml ./
# PyPI has no +cpu, so the build fails rather than take CUDA when it cannot reach the CPU wheels.
RUN floor=$(sed -n 's/.*"torch>=\([0-9.]*\).*/\1/p' pyproject.toml) \
    && case "$TORCH_WHEELS" in */cpu*) build=+cpu ;; *) build= ;; esac \
    && /opt/vitrail/bin/pip install --no-cache-dir --retries 1 ${TORCH_WHEELS:+--find-links "$TORCH_WHEELS"} "torch==$floor$build"
COPY README.md LICENSE ./
COPY model model
COPY app app
COPY artifacts artifacts
RUN /opt/vitrail/bin/pip install --no-cache-dir . \
    && cd /opt/vitrail/lib/python3.*/site-packages \
    && rm -rf torch/include torch/test \
    && chmod -R a+rX vitrail

FROM python:3.14-slim
COPY --from=build /opt/vitrail /opt/vitrail
# Any UID may run the image. It writes only to /tmp, to /models when training, and to /downloads if told to.
RUN mkdir -m 1777 /models /downloads
ENV PATH=/opt/vitrail/bin:$PATH HOME=/tmp USER=vitrail VITRAIL_HOST=0.0.0.0 VITRAIL_PORT=8000 VITRAIL_MODELS=/models
WORKDIR /models
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD python -c "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['VITRAIL_PORT'])); c.request('GET', '/health'); exit(c.getresponse().status != 200)"
ENTRYPOINT ["vitrail"]
CMD ["serve"]
