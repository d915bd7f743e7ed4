FROM python:3.12-slim
COPY pyproject.toml README.md LICENSE /source/
COPY edge /source/edge
COPY export /source/export
COPY monitor /source/monitor
COPY train /source/train
RUN pip install --no-cache-dir '/source[postgres]' && rm -r /source \
    && useradd --uid 1000 --create-home kinecoach && install -d -o kinecoach /data
USER kinecoach
CMD ["kinecoach", "monitor", "--settings", "/settings.toml"]
